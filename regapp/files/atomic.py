"""Writes that either finish or leave the old file whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from regapp.errors import FileError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream to a scratch file, which takes the place of `path` once it is safely on disk."""
    target = Path(os.path.realpath(path))
    scratch = target.parent / f".regapp-{secrets.token_hex(6)}.tmp"
    try:
        if target.exists() and not target.is_file():
            raise FileError(f"Cannot write {path}: it is not an ordinary file.")
        if target.exists() and not os.access(target, os.W_OK):
            raise FileError(f"Cannot write {path}: it is read-only.")
        with scratch.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, scratch)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        scratch.replace(target)
    except OSError as error:
        raise FileError(f"Cannot write {path}: {(error.strerror or str(error)).lower()}.") from None
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as stream:
        stream.write(content)
