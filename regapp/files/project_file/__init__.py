"""The .regapp format: a zip of one JSON document and raw little-endian arrays. See docs/files.md."""

from regapp.files.project_file.loading import load_project, source_name
from regapp.files.project_file.saving import save_project
from regapp.files.project_file.schema import SUFFIX

__all__ = ["SUFFIX", "load_project", "save_project", "source_name"]
