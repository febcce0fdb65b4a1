"""Finds the files that ship with the program."""

from pathlib import Path


def resource(*parts: str) -> Path:
    package = Path(__file__).parent
    # A wheel holds resources/ inside the package, and a checkout beside it.
    inside = package / "resources"
    return (inside if inside.is_dir() else package.parent / "resources").joinpath(*parts)
