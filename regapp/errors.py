"""Errors whose message is fit to show a user."""


class UserError(ValueError):
    """Bad input or an impossible request."""


class FitError(UserError):
    """The model cannot be fitted to this data."""


class FileError(UserError):
    """A file cannot be read or written."""
