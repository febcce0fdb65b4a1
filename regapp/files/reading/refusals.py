"""The size limits, and the one form that every refusal takes."""

from collections.abc import Iterator
from contextlib import contextmanager

from regapp.errors import FileError

MAX_BYTES = 2 * 1024**3
MAX_ROWS = 25_000_000
MAX_COLUMNS = 5_000


class UnreadableError(Exception):
    """Its message is the cause, which completes "Cannot read data.csv: …"."""


class NoTableError(UnreadableError):
    """Nothing here to fit, though another sheet may have something."""

    def __init__(self, cause: str = "it holds no rows of numbers or dates") -> None:
        super().__init__(cause)


@contextmanager
def refusing(source: str) -> Iterator[None]:
    """Turns each failure into a FileError that names `source`."""
    try:
        yield
    except (UnreadableError, OSError) as error:
        raise FileError(f"Cannot read {source}: {_cause(error)}.") from error


def _cause(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return "there is no such file"
    if isinstance(error, PermissionError):
        return "it is locked by another program, or you have no permission to open it"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return str(error)


def check_size(*, size: int = 0, rows: int = 0, columns: int = 0) -> None:
    if size > MAX_BYTES:
        raise UnreadableError(f"it holds more than the limit of {MAX_BYTES // 1024**3} GB")
    if rows > MAX_ROWS:
        raise UnreadableError(f"it has more than the limit of {MAX_ROWS:,} rows")
    if columns > MAX_COLUMNS:
        raise UnreadableError(f"it has {columns:,} columns, more than the limit of {MAX_COLUMNS:,}")
