"""Finds the tables in JSON or JSON Lines."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from regapp.files.reading.refusals import UnreadableError

# A title, the names and the rows.
_Table = tuple[str, list[Any], list[Any]]


def json_lines(content: bytes) -> Iterator[str]:
    """Each table as tab-separated lines under its names, with its place in the file as the title."""
    text = content.decode("utf-8-sig", errors="replace").strip()
    try:
        document, end = json.JSONDecoder().raw_decode(text)
        if end < len(text):
            document = [json.loads(line.rstrip(", \r")) for line in text.split("\n") if line.strip()]
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"it starts as JSON, but is not valid JSON ({error})") from error
    tables = list(_tables(document, ""))
    for title, names, rows in tables:
        if len(tables) > 1:
            yield f"\n{_cell(title)}\n"
        for row in (names or [f"col{index + 1}" for index in range(len(rows[0]))], *rows):
            yield "\t".join(map(_cell, row)) + "\n"


def _tables(node: Any, path: str) -> Iterator[_Table]:
    if isinstance(node, list) and node:
        yield from _tables_in_list(node, path)
    elif isinstance(node, dict) and node:
        if isinstance(node.get("columns"), list) and node.get("data") and isinstance(node["data"][0], list):
            yield path, node["columns"], node["data"]
        elif all(key[:1].isdigit() for key in node):
            # The keys are themselves values, such as dates.
            yield from _tables_in_list([{"key": key} | _flat(value, "") for key, value in node.items()], path)
        elif all(isinstance(each, dict) and "0" in each for each in node.values()):
            # pandas writes each column as values by row number.
            yield from _tables({name: list(column.values()) for name, column in node.items()}, path)
        else:
            arrays = {key: each for key, each in node.items() if isinstance(each, list) and not _is_nested(each)}
            for _, names in groupby(sorted(arrays, key=lambda key: -len(arrays[key])), lambda key: len(arrays[key])):
                alike = {name: arrays[name] for name in names}
                yield path, list(alike), list(zip(*alike.values(), strict=True))
            for key in node:
                if key not in arrays:
                    yield from _tables(node[key], f"{path}.{key}".lstrip("."))


def _tables_in_list(items: list[Any], path: str) -> Iterator[_Table]:
    if not _is_nested(items):
        yield path, [path or "value"], [[item] for item in items]
    elif all(isinstance(item, list) and not _is_nested(item) for item in items):
        has_names = all(isinstance(cell, str) and cell[:1].isalpha() for cell in items[0])
        yield (path, items[0], items[1:] or [[]]) if has_names else (path, [], items)
    else:
        # Records that hold long lists are wrappers round tables, and not rows.
        inner = [table for index, item in enumerate(items[:1000]) for table in _tables(item, f"{path} {index + 1}")]
        if inner := [table for table in inner if len(table[2]) > max(len(items), 3)]:
            yield from inner
        else:
            records = [_flat(item, "") for item in items]
            names = list({name: None for record in records for name in record})
            yield path, names, [[record.get(name) for name in names] for record in records]


def _is_nested(items: list[Any]) -> bool:
    return any(isinstance(item, list | dict) for item in items)


def _flat(node: Any, name: str) -> dict[str, Any]:
    if not isinstance(node, list | dict):
        return {name or "value": node}
    children = node.items() if isinstance(node, dict) else enumerate(node)
    return {key: value for part, child in children for key, value in _flat(child, f"{name}.{part}".lstrip(".")).items()}


def _cell(value: Any) -> str:
    return "" if value is None else " ".join(str(value).replace('"', "'").split())
