"""Lists a text's tables, and says which is the one to read, if that is plain."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from regapp.arrays import Mask
from regapp.data.read_options import ReadOptions
from regapp.files.reading.refusals import NO_TABLE, UnreadableError
from regapp.files.reading.tables.layout import TableLayout, find_layout
from regapp.files.reading.tables.sections import RowSection, find_sections
from regapp.files.reading.tables.shapes import SETTING_WEIGHT, count, evidence, find_separator, shape_runs, weight
from regapp.files.reading.text.decoding import Text
from regapp.files.reading.vocabulary import VALUES
from regapp.progress import checkpoint

# Another table may be the one that is wanted if it has this many rows, or this share of the largest one's values.
_RIVAL_ROWS, _RIVAL_SHARE = 20, 0.25


@dataclass(frozen=True)
class Listing:
    """`main` indexes the largest table, and `is_plain` says that no other could be meant.

    `written` marks the lines that are not blank. `comma_in_doubt` is for rows such as 1,5 under a single name.
    """

    tables: list[TableLayout]
    main: int
    is_plain: bool
    written: Mask
    comma_in_doubt: bool = False


def list_tables(text: Text, options: ReadOptions) -> Listing:
    start = options.header_row or 0
    if start >= len(text):
        raise UnreadableError(f"there are no rows below line {options.header_row}, the header row")
    sample = text.sample(start)
    separator = text.separator or options.separator or find_separator(sample[:50] if start else sample)
    listing = _list_tables(text, separator, options.header_row)
    if separator == "," and options.separator is None and options.decimal != ".":
        return _reconsider_commas(text, listing, options.header_row, options.decimal)
    return listing


def _list_tables(text: Text, separator: str, header_row: int | None) -> Listing:
    runs = shape_runs(text, separator)
    written = np.repeat(runs.where(str.strip), runs.stops - runs.starts)
    sections = find_sections(text, runs.below(header_row or 0))
    if not sections:
        raise UnreadableError(NO_TABLE)
    # Of equals the last wins, as data follow their description.
    main = max(reversed(sections), key=lambda each: evidence([weight(each.shape)], len(each.rows)))
    if header_row:
        return Listing([find_layout(text, separator, _first_table(sections, main), 0, header_row)], 0, True, written)

    layouts: dict[RowSection, TableLayout] = {}
    previous = None
    for section in sections:
        checkpoint()
        if section is not main and (len(section.rows) < 2 or _are_settings(section, main)):
            continue
        top = previous.rows.last + 1 if previous and len(previous.rows) > 2 else 0
        layout = find_layout(text, separator, section, top, header_row)
        if previous and previous.shape == section.shape and not layout.names:
            layout = replace(layout, names=layouts[previous].names, units=layouts[previous].units)
        if previous and previous is not main and min((*layout.header_lines, layout.rows.first)) <= previous.rows.last:
            # Those lines turned out to be this table's header or first rows.
            del layouts[previous]
        layouts[section], previous = layout, section
    rivals = {each for each in layouts if each is not main and _is_rival(each, main, layouts)}
    listed = [each for each in layouts if each is main or each in rivals or layouts[each].header_lines]
    return Listing([layouts[each] for each in listed], listed.index(main), not rivals, written)


def _first_table(sections: list[RowSection], main: RowSection) -> RowSection:
    """The one under a named header, passing over further lines of the heading that have numbers in them."""
    for section, following in pairwise(sections):
        leads_in = following.rows.first == section.rows.last + 1 and len(following.rows) > len(section.rows)
        if section is main or (len(section.rows) > 1 and not leads_in):
            return section
    return sections[-1]


def _are_settings(section: RowSection, main: RowSection) -> bool:
    """Labelled values that lead up to a longer table of plain ones, or that stand one to a label."""
    if weight(section.shape) < SETTING_WEIGHT:
        return weight(main.shape) >= SETTING_WEIGHT or len(section.rows) < len(main.rows) * _RIVAL_SHARE
    is_above = section.rows.first < main.rows.first
    return section.is_labelled and not main.is_labelled and is_above and len(section.rows) <= len(main.rows)


def _is_rival(section: RowSection, main: RowSection, layouts: dict[RowSection, TableLayout]) -> bool:
    rows = len(section.rows)
    if layouts[section].names == layouts[main].names and (layouts[main].names or section.shape == main.shape):
        return True
    is_large = rows * count(section.shape, VALUES) >= _RIVAL_SHARE * len(main.rows) * count(main.shape, VALUES)
    return rows > 2 and (is_large or (rows >= _RIVAL_ROWS and not section.is_labelled))


def _reconsider_commas(text: Text, listing: Listing, header_row: int | None, decimal: str | None) -> Listing:
    """Rows such as 1,5 that do not lie under two names may be one column with a decimal comma."""
    layout = listing.tables[listing.main]
    rows, first = layout.sample, layout.rows.first
    if len(layout.names) > 1 or not all(re.fullmatch(r"-?\d+(?:,\d+)?", ",".join(row)) for row in rows):
        return listing
    if decimal == "," or any(re.fullmatch(r"0\d+", row[-1]) for row in rows if len(row) == 2):
        return _list_tables(text, "\t", header_row)
    above = text.lines([first - 1])[0] if first else ""
    wholes = [float(row[0]) for row in rows]
    counts_up = all(len(row) == 2 for row in rows) and wholes == sorted(set(wholes))
    is_title = len(above.split()) > 2
    if not re.match(r'"?[^\W\d]', above) or (counts_up and is_title):
        return listing
    return replace(_list_tables(text, "\t", header_row), comma_in_doubt=counts_up or is_title)
