"""Finds the files that ship with the program, and the place for those that it keeps."""

from pathlib import Path


def resource(*parts: str) -> Path:
    package = Path(__file__).parent
    # A wheel holds resources/ inside the package, and a checkout beside it.
    inside = package / "resources"
    return (inside if inside.is_dir() else package.parent / "resources").joinpath(*parts)


def user_folder(*parts: str) -> Path:
    """A place in the user's own data folder. It may not exist yet."""
    from platformdirs import user_data_path

    return user_data_path("regapp", appauthor=False).joinpath(*parts)
