"""Finds the files that ship with the program, and the place for those that it keeps."""

from pathlib import Path


def resource(*parts: str) -> Path:
    return _shipped("resources").joinpath(*parts)


def manual(page: str) -> Path:
    return _shipped("docs") / page


def _shipped(folder: str) -> Path:
    package = Path(__file__).parent
    # A wheel holds these folders inside the package, and a checkout beside it.
    return package / folder if (package / folder).is_dir() else package.parent / folder


def user_folder(*parts: str) -> Path:
    """A place in the user's own data folder. It may not exist yet."""
    from platformdirs import user_data_path

    return user_data_path("regapp", appauthor=False).joinpath(*parts)
