"""Knows one series that is wrapped over several values a line, and writes it out as a column."""

from dataclasses import replace

import numpy as np

from regapp.arrays import Floats
from regapp.files.reading.cells.sequences import is_ordered
from regapp.files.reading.cells.tally import likeliest_values
from regapp.files.reading.refusals import check_size
from regapp.files.reading.tables.layout import TableLayout
from regapp.files.reading.tables.shapes import MISSING, count, shape_of
from regapp.files.reading.text.blocks import Blocks
from regapp.files.reading.text.decoding import Text
from regapp.files.reading.text.fields import split_line, trimmed
from regapp.files.reading.vocabulary import NUMBER
from regapp.progress import checkpoint

# Two values a line are points, and longer lines than these are not wrapped at all.
_WIDTHS = range(3, 41)
# With fewer values than this, any table can look like a series. 1 2 3, 4 5 6, 7 8 9 is one.
_FEWEST_VALUES = 13
_SAMPLE_VALUES = 10_000
# The limits on steps were set on simulated series and tables of 4 to 40 lines.
# No place in the line may have steps so many times the usual ones.
_STEP_RATIO = 3.0
# Mean steps differ by this share by chance, over the root of the number of lines.
_CHANCE = 1.5
# Steps along the lines that are this share of those down the columns are no chance, however few the lines.
_SURE_SHARE = 0.55
# So many values are seldom in order by chance.
_ORDERED_LINES = 6


def sign_of_wrapping(text: Text, layout: TableLayout) -> str:
    """What shows that rows with no header may be one series, or "" if nothing does."""
    width = layout.usual_width
    if layout.names or width not in _WIDTHS or layout.kinds[:width] != NUMBER * width:
        return ""
    rows = [_cells(line, layout) for line in text.lines(layout.rows.head(_SAMPLE_VALUES // width))]
    last = _cells(text.lines([_last_line(text, layout)])[0], layout)
    cells = [cell for row in rows if len(row) == width for cell in row]
    is_short = len(last) < width
    if len(cells) < 2 * width or len(cells) + (len(last) if is_short else 0) < _FEWEST_VALUES:
        return ""
    grid = likeliest_values(cells, NUMBER).reshape(-1, width)
    return _sign_in(grid[~np.isnan(grid).any(axis=1)], is_short=is_short)


def _sign_in(grid: Floats, *, is_short: bool) -> str:
    """`grid` has the full lines, and `is_short` says that the last line of all is not one."""
    if len(grid) < 2 or _starts_with_x(grid):
        return ""
    along = np.abs(np.diff(grid)).mean(axis=0)
    onward = np.abs(grid[1:, 0] - grid[:-1, -1]).mean()
    down = np.abs(np.diff(grid, axis=0)).mean()
    usual, slack = np.median(along), _CHANCE / np.sqrt(len(grid))
    # In a series, the step on to the next line is like those along it. Between columns, each has its own size.
    if not usual / (1 + 2 * slack) ** 2 < onward < usual * (1.3 + 2 * slack) or along.max() > _STEP_RATIO * usual:
        return ""
    if max(along.mean(), onward) < down * max(1 - slack, _SURE_SHARE):
        return "each line takes up where the last left off"
    if is_short and along.mean() < down * (1 + slack / 2):
        return "the columns are all alike, and the last line is short"
    return ""


def _starts_with_x(grid: Floats) -> bool:
    """Whether the first column is more regular than it would be if it were part of one series."""
    if _is_evenly_spaced(grid[:, 0]):
        return not _is_evenly_spaced(grid.ravel())
    return len(grid) >= _ORDERED_LINES and is_ordered(grid[:, 0]) and not any(map(is_ordered, grid.T[1:]))


def unwrapped(text: Text, layout: TableLayout) -> Text:
    """The table's values in the order of reading, one a line. All other lines become comments."""
    is_row = layout.rows.mask(len(text))
    is_row[_last_line(text, layout)] = True
    blocks, rows = [], 0
    for block, start in zip(text.blocks, text.block_starts, strict=False):
        lines = []
        for number, line in enumerate(block.decode().split("\n")[:-1], start):
            checkpoint()
            if is_row[number]:
                lines += [f'"{cell or "NA"}"\n' for cell in _cells(line, layout)]
            elif line.strip():
                lines.append(f"# {line}\n")
        check_size(rows=(rows := rows + len(lines)))
        blocks.append("".join(lines).encode())
    return replace(text, blocks=Blocks(filter(None, blocks)), separator=layout.separator, is_unfinished=False)


def _cells(line: str, layout: TableLayout) -> list[str]:
    return trimmed(split_line(line, layout.separator))


def _last_line(text: Text, layout: TableLayout) -> int:
    """A last line of one value, or one with no line ending, is not among the table's rows."""
    last = layout.rows.last
    shape = shape_of(text.lines([last + 1])[0], layout.separator).rstrip() if last + 1 < len(text) else ""
    return last + 1 if 0 < count(shape, NUMBER + MISSING) == len(shape) <= layout.usual_width else last


def _is_evenly_spaced(values: Floats) -> bool:
    steps = np.diff(values)
    return len(steps) > 1 and bool(np.allclose(steps, steps[0], rtol=1e-6, atol=0))
