"""The `regapp` command: opens the window or, as `regapp fit`, fits without one."""

import argparse
import atexit
import gc
import sys
from contextlib import suppress
from pathlib import Path

from regapp import __version__
from regapp.errors import INTERRUPTED

# From glibc's malloc.h.
M_ARENA_MAX = -8
# In place of Python's 700.
ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000


def main(arguments: list[str] | None = None) -> int:
    _spare_address_space()
    if arguments is None and sys.argv[1:2] == ["fit"]:
        _spare_collections()
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        return INTERRUPTED


def _spare_address_space() -> None:
    """glibc reserves 64 MB for each thread's heap, which under a cap on address space makes polars abort."""
    if sys.platform == "linux":
        import resource

        if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
            import ctypes

            # Other C libraries have no such call, and no such habit.
            with suppress(AttributeError):
                ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def _spare_collections() -> None:
    """A short run would spend a fifth of its time looking for garbage among the modules, as they load and at exit."""
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def _run(arguments: list[str]) -> int:
    if arguments[:1] == ["fit"]:
        from regapp.cli import run_command

        return run_command(arguments[1:])
    if arguments == ["models"]:
        from regapp.cli import list_models

        return list_models()
    parser = argparse.ArgumentParser(
        prog="regapp",
        description="Fit curves by hand and eye.",
        epilog="To fit with no window, see regapp fit --help. For the named equations, run regapp models.",
    )
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="tables, or a .regapp project, to open")
    parser.add_argument("--version", action="version", version=f"regapp {__version__}")
    paths = parser.parse_args(arguments).files
    from regapp.app import run_window

    return run_window(paths)


if __name__ == "__main__":
    sys.exit(main())
