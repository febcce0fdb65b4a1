"""Turns a workbook, Parquet or JSON into tab-separated text, in a child process.

Their libraries hold the interpreter, and abort the process when memory runs out.
"""

import io
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any

import polars as pl

from regapp.files.reading.refusals import UnreadableError, check_size
from regapp.files.reading.text.decoding import BLOCK_BYTES, Text, decode
from regapp.files.reading.text.fields import as_blocks
from regapp.files.reading.text.json_tables import json_lines
from regapp.files.reading.text.signatures import PARQUET, WORKBOOK
from regapp.progress import checkpoint

# The child may use this much, and so many times the file's size more, where the system can set such a limit.
_BASE_MEMORY, _MEMORY_PER_BYTE = 2 * 1024**3, 100


def convert(stream: IO[bytes], kind: str, sheet: str | None, decimal: str | None) -> tuple[Text, str | None]:
    """The text, and the name of the sheet that it comes from."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as result:
        while chunk := stream.read(BLOCK_BYTES):
            checkpoint()
            check_size(size=given.tell())
            given.write(chunk)
        given.seek(0)
        # -P keeps files in the working folder from being imported.
        command = [sys.executable, "-P", "-m", __name__, json.dumps([kind, sheet, decimal])]
        # One thread and one heap keep the child small under a cap on its address space.
        environment = os.environ | {"POLARS_MAX_THREADS": "1", "MALLOC_ARENA_MAX": "1"}
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
        with subprocess.Popen(command, stdin=given, stdout=result, stderr=subprocess.DEVNULL, env=environment) as child:
            try:
                while child.poll() is None:
                    checkpoint()
                    with suppress(subprocess.TimeoutExpired):
                        child.wait(0.02)
            finally:
                child.kill()
        if child.returncode:
            raise UnreadableError("it is damaged, or needs too much memory, as a sheet with one far-off cell can")
        size = result.seek(0, os.SEEK_END)
        result.seek(0)
        facts = json.loads(result.readline())
        if "refusal" in facts:
            raise UnreadableError(facts["refusal"])
        text = decode(result, size, "utf-8")
    notes, sheets = tuple(facts.get("notes", ())), tuple(facts.get("sheets", ()))
    first_number = 1 if kind == WORKBOOK else 0
    return replace(text, separator="\t", first_number=first_number, notes=notes, sheets=sheets), facts.get("sheet")


def _converted(
    content: bytes, kind: str, sheet: str | None, mark: str | None
) -> tuple[dict[str, Any], Iterable[bytes]]:
    if kind == WORKBOOK:
        from regapp.files.reading.text.workbook import read_sheet

        facts, columns = read_sheet(content, sheet, mark)
        return facts, as_blocks(columns)
    if kind == PARQUET:
        check_size(rows=pl.scan_parquet(io.BytesIO(content)).select(pl.len()).collect().item())
        return {}, as_blocks([_parquet_cells(column) for column in pl.read_parquet(content)])
    return {}, [line.encode(errors="replace") for line in json_lines(content)]


def _parquet_cells(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Duration:
        column = (column.dt.total_microseconds() / 1e6).rename(f"{column.name} (s)")
    elif column.dtype.is_nested() or column.dtype == pl.Binary:
        column = pl.repeat(None, len(column), dtype=pl.String, eager=True).rename(column.name)
    return pl.Series([column.name]).append(column.cast(pl.String))


def _main() -> None:
    content, (kind, sheet, decimal) = sys.stdin.buffer.read(), json.loads(sys.argv[1])
    with suppress(ImportError, ValueError):
        import resource

        limit = _BASE_MEMORY + _MEMORY_PER_BYTE * len(content)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
    try:
        facts, blocks = _converted(content, kind, sheet, decimal)
    except UnreadableError as error:
        facts, blocks = {"refusal": str(error)}, []
    except pl.exceptions.PolarsError:
        facts, blocks = {"refusal": f"it is a damaged {kind} file"}, []
    sys.stdout.buffer.write(json.dumps(facts).encode() + b"\n")
    sys.stdout.buffer.writelines(blocks)


if __name__ == "__main__":
    _main()
