"""Writes that either finish or leave the old file whole."""

import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from regapp.errors import FileError

SCRATCH = ".regapp-{}.tmp"
# An empty scratch file younger than this many seconds may be one whose writer has yet to lock it.
NEWBORN = 60
# Windows' codes for a file that another program has open: access denied, and sharing or lock violation.
IN_USE = (5, 32, 33)


Stamp = tuple[int, int]
"""When a file was last written, in nanoseconds, and its size."""


def stamp_of(path: Path) -> Stamp | None:
    with suppress(OSError):
        state = path.stat()
        return state.st_mtime_ns, state.st_size
    return None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream to a scratch file, which takes the place of `path` once it is safely on disk."""
    target = Path(os.path.realpath(path))
    scratch = target.parent / SCRATCH.format(secrets.token_hex(6))
    try:
        if target.exists() and not target.is_file():
            raise FileError(f"Cannot write {path}: it is not an ordinary file.")
        if target.exists() and not os.access(target, os.W_OK):
            raise FileError(f"Cannot write {path}: it is read-only.")
        _remove_abandoned(target.parent)
        with ExitStack() as held:
            with scratch.open("xb") as stream:
                # Some network drives have no locks, and then no one can take the file for abandoned either.
                with suppress(OSError):
                    held.enter_context(_locked(scratch))
                if target.exists():
                    _copy_access(target, scratch)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            scratch.replace(target)
    except OSError as error:
        if getattr(error, "winerror", None) in IN_USE and target.exists():
            raise FileError(
                f"Cannot write {path}: another program, such as Excel, has it open. Close it there."
            ) from None
        raise FileError(f"Cannot write {path}: {(error.strerror or str(error)).lower()}.") from None
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as stream:
        stream.write(content)


def _copy_access(old: Path, new: Path) -> None:
    """So that a team which shares the file through its group is not locked out."""
    if sys.platform != "win32":
        owner = old.stat()
        for user, group in ((-1, owner.st_gid), (owner.st_uid, -1)):
            # Only root may give a file away.
            with suppress(OSError):
                os.chown(new, user, group)
    shutil.copymode(old, new)


@contextmanager
def _locked(scratch: Path) -> Iterator[None]:
    """Raises OSError if a living writer holds the file. Windows needs no lock, as it deletes no open file."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    with scratch.open("rb") as stream:
        fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield


def _remove_abandoned(folder: Path) -> None:
    """Deletes the scratch files of writes that were killed."""
    for scratch in folder.glob(SCRATCH.format("[0-9a-f]" * 12)):
        with suppress(OSError):
            state = scratch.stat()
            if scratch.is_file() and (state.st_size or time.time() - state.st_mtime > NEWBORN):
                with _locked(scratch):
                    scratch.unlink()
