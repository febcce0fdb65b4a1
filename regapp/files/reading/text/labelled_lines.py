"""Makes a column of each label in a log such as "10:00:01 -> temp:21.5, hum:40"."""

import re
from functools import lru_cache

from regapp.files.reading.refusals import check_size
from regapp.files.reading.text.blocks import Blocks
from regapp.files.reading.text.decoding import Text
from regapp.files.reading.vocabulary import is_comment, is_unit
from regapp.progress import checkpoint

_STAMP = re.compile(r"\s*(?:\[?(\d[\d:./T -]*\d|\d)(?:\]?\s*(?:->|[>|,;]|[-:] )\s*|\]\s*|\s+)(?=[^\W\d]))?")
# The colon of a time, as in Mon 10:30 or T06:30, follows no label.
_VALUE = re.compile(
    r"(?!(?:(?<=\b\d)|(?<=\b\d\d)|(?<=\dT\d\d)):\d\d)\s*[:=]\s*"
    r"([-+]?(?:\.?\d(?:[\d.:/T-]|,\d|[eE][-+]?\d| \d\d?:)*|(?i:nan|inf)\b))"
)
_GAP = re.compile(r"\s*[,;|\t]\s*|\s{2,}")
# The share of the lines with digits that must be labelled. A list of settings above a table falls short of it.
_LABELLED_SHARE = 0.85


def is_labelled(lines: list[str]) -> bool:
    if sum(":" in line or "=" in line for line in lines) * 4 < len(lines):
        return False
    records = [_record(line)[1] for line in lines if re.search(r"\d", line) and not is_comment(line)]
    labels = [label for record in records for label in record]
    return sum(map(bool, records)) > _LABELLED_SHARE * len(records) and len(labels) >= 2 * len(set(labels))


def labels_as_columns(text: Text) -> Text:
    """A row goes on over the lines until a label comes again or the stamp changes. Each keeps its first line."""
    places = {"Stamp": 0}
    blocks: list[list[dict[int, str]]] = []
    row: dict[int, str] = {}
    for block in text.blocks:
        blocks.append([])
        for line in block.decode().split("\n")[:-1]:
            checkpoint()
            stamp, record = _record(line)
            cells = {places.setdefault(label, len(places)): value for label, value in record.items()}
            if cells and (row.get(0) != stamp or cells.keys() & row.keys()):
                row = {0: stamp} | cells
                blocks[-1].append(row)
            else:
                row |= cells
                blocks[-1].append({})
        check_size(columns=len(places))
    first = 0 if any(row.get(0) for rows in blocks for row in rows) else 1
    names = [dict(enumerate(places))]
    written = [
        "".join("\t".join(row.get(place, "") for place in range(first, len(places))) + "\n" for row in rows).encode()
        for rows in (names, *blocks)
    ]
    return Text(Blocks(written), "\t", first_number=0)


def _record(line: str) -> tuple[str, dict[str, str]]:
    """The line's stamp, and its values by label and unit; none if it is no such line."""
    stamp = _STAMP.match(line)
    assert stamp
    parts = _VALUE.split(line[stamp.end() :].rstrip())
    titles = _titles(tuple(parts[::2]))
    return stamp[1] or "", dict(zip(titles, parts[1::2], strict=False))


@lru_cache(maxsize=1024)
def _titles(texts: tuple[str, ...]) -> list[str]:
    """The text between two values holds the unit of one and the label of the next."""
    *leading, label = _GAP.split(texts[0].strip('{>"'))
    # Values with no label, before the first or after one, would be lost.
    if re.search(r"\d", "".join(leading)) or any(re.match(r"[\s,;]*[-+]?\d", text) for text in texts[1:]):
        return []
    titles: list[str] = []
    for position, text in enumerate(texts[1:], 2):
        if not re.match(r"[^\W\d]", label):
            return []
        unit = re.split(r"[\s,;|]", text.lstrip(" "))[0]
        # In "t:21 h:40", the only word between the values is the label.
        if not is_unit(unit.lstrip("*")) or (position < len(texts) and text.strip() == unit):
            unit = ""
        title = f"{label} ({unit})" if unit else label
        titles.append(f"{title} 2" if title in titles else title)
        label = _GAP.split(text.lstrip(" ").removeprefix(unit))[-1].strip(' "')
    return titles
