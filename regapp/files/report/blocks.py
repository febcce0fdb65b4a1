"""What a report is made of. Every text in it is plain, never markup."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple


class Cell(NamedTuple):
    """`detail` stands in smaller type under the text."""

    text: str
    detail: str = ""


@dataclass(frozen=True)
class Table:
    """The columns in `numeric` are set to the right."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    numeric: Sequence[int] = ()
    caption: str = ""


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Equation:
    """`notes` define its symbols."""

    text: str
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Command:
    """A line for a terminal, in pieces between which it may be broken."""

    pieces: Sequence[str]

    def __str__(self) -> str:
        return " ".join(self.pieces)


Block = Table | Paragraph | Bullets | Equation | Command


@dataclass(frozen=True)
class Section:
    heading: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    """The figure stands between the `byline` and its `caption`, and is drawn by whoever writes the page."""

    title: Sequence[tuple[str, int]]
    """Stretches of text, each with its level: 1 for a superscript and −1 for a subscript."""
    byline: str
    caption: str
    sections: Sequence[Section]

    @property
    def plain_title(self) -> str:
        return "".join(text for text, _ in self.title)


def reworded(report: Report, change: Callable[[str], str]) -> Report:
    """With this change to every text but the title and the command."""

    def cell(each: str | Cell) -> str | Cell:
        return change(each) if isinstance(each, str) else Cell(*map(change, each))

    def block(each: Block) -> Block:
        match each:
            case Paragraph():
                return Paragraph(change(each.text))
            case Bullets():
                return Bullets(list(map(change, each.items)))
            case Equation():
                return Equation(change(each.text), list(map(change, each.notes)))
            case Table():
                rows = [list(map(cell, row)) for row in each.rows]
                return Table(list(map(change, each.headings)), rows, each.numeric, change(each.caption))
            case Command():
                return each

    sections = [Section(each.heading, list(map(block, each.blocks))) for each in report.sections]
    return replace(report, caption=change(report.caption), sections=sections)


def joined(words: Sequence[str]) -> str:
    """As in “a, b and c”."""
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def percent(share: float) -> str:
    return f"{100 * share:g}\N{NO-BREAK SPACE}%"


def split(names: Sequence[str], most: int) -> Iterator[Sequence[str]]:
    """In as few parts of at most so many as will do, of about one size."""
    if names:
        size = math.ceil(len(names) / math.ceil(len(names) / most))
        yield from (names[start : start + size] for start in range(0, len(names), size))
