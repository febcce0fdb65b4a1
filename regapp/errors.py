"""Errors whose message is fit to show a user."""

# The status with which shells expect a program to end after Ctrl+C.
INTERRUPTED = 130


class UserError(ValueError):
    """Bad input or an impossible request."""


class FitError(UserError):
    """The model cannot be fitted to this data."""


class FileError(UserError):
    """A file cannot be read or written."""
