"""Where a table comes from, so that it can be read again with other options."""

from dataclasses import dataclass
from pathlib import Path

from regapp.files.reading import ReadOptions, Table, preview_table, read_table, read_text


@dataclass(frozen=True)
class Origin:
    """A file, or the text of pasted cells."""

    content: Path | str

    @property
    def path(self) -> Path | None:
        return self.content if isinstance(self.content, Path) else None

    @property
    def name(self) -> str:
        return self.path.name if self.path else "Pasted cells"

    def read(self, options: ReadOptions) -> Table:
        return read_table(self.path, options) if self.path else read_text(str(self.content), options)

    def preview(self, options: ReadOptions) -> Table:
        return preview_table(self.path, options) if self.path else self.read(options)
