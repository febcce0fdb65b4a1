"""`regapp fit`: the window's fits, with no window."""

from regapp.cli.command import list_models, run_command

__all__ = ["list_models", "run_command"]
