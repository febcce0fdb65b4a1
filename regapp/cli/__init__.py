"""`regapp fit`: the window's fits, with no window."""

from regapp.cli.command import run_command

__all__ = ["run_command"]
