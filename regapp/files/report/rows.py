"""The account of a report's data: which rows were fitted, and what was done to the rest."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import NamedTuple

import numpy as np

from regapp.analysis.comparison import SeriesFit
from regapp.analysis.notes import column_notes
from regapp.analysis.summary import row_counts
from regapp.arrays import Ints, difference
from regapp.data import notation
from regapp.data.rows import HoldoutKind, Side
from regapp.data.sheet import DELETED, EXCLUDED, HELD_OUT
from regapp.files.report.blocks import Block, Bullets, Cell, Paragraph, Table, joined, percent
from regapp.files.report.command_line import file_names
from regapp.files.report.subject import Subject
from regapp.project.project import Project
from regapp.project.tables import files_held_out

# Rows that were changed by hand are listed up to this many of each kind, and counted in full.
MOST_LISTED = 40
MOST_FILES_NAMED = 12


class Tally(NamedTuple):
    """What became of the rows of one series."""

    fitted: int
    held_out: int
    filtered: int
    excluded: int
    deleted: int
    incomplete: int


TALLY_HEADINGS = ("Used", "Held out", "Filtered out", "Excluded", "Deleted", "Lacking a value")


def tally_of(result: SeriesFit) -> Tally:
    request, data = result.outcome.request, result.outcome.data
    sheet, rows, fitted = request.sheet, request.subset.rows, data.n if data else 0
    excluded, deleted = (len(rows.in_group(sheet, sheet.rows_with(each))) for each in (EXCLUDED, DELETED))
    held_out = 0
    if rows.holds_out or len(sheet.rows_with(HELD_OUT)):
        held_out = len(replace(rows, side=Side.TEST).rows(sheet))
    counts = row_counts(request, fitted)
    return Tally(fitted, held_out, counts.excluded - excluded, excluded, deleted, counts.skipped)


def source_name(project: Project) -> str:
    names = file_names(project)
    if names:
        return notation.listed(names, MOST_FILES_NAMED)
    return project.source.name or "points entered by hand"


def rule_sentences(subject: Subject) -> Iterator[str]:
    project = subject.project
    purpose = "to tune the fit" if subject.is_tuned_on_test else "to test the fit"
    rules, x = project.rules, project.input_columns[0]
    limits = []
    if rules.where:
        limits.append(rules.where)
    if rules.x_range:
        low, high = (notation.value(x, end, 6) for end in rules.x_range)
        limits.append(f"{x.name} from {low} to {high}")
    if limits:
        yield f"Only rows with {', and with '.join(limits)} were used."
    if rules.holdout.kind is HoldoutKind.RANDOM:
        yield f"A random {percent(rules.holdout.share)} of the rows was held out {purpose}."
    if rules.holdout.kind is HoldoutKind.LAST:
        yield f"The last {percent(rules.holdout.share)} of the rows along {x.name} was held out {purpose}."


def hand_changes(subject: Subject) -> dict[str, Ints]:
    """The rows that were changed by hand, by what was done to them. Clicked data has nothing to differ from."""
    project = subject.project
    sheet = project.sheet
    changes = {"excluded": sheet.rows_with(EXCLUDED)}
    deleted, held_out = sheet.rows_with(DELETED), sheet.rows_with(HELD_OUT)
    changes["held out"] = held_out[held_out < sheet.file_rows] if subject.test_file else held_out
    if sheet.file_rows:
        changed = sheet.changed_rows(_read_columns(project))
        changes["deleted"] = deleted[deleted < sheet.file_rows]
        changes["edited"] = difference(changed[changed < sheet.file_rows], deleted)
        changes["added"] = difference(difference(np.arange(sheet.file_rows, sheet.size), deleted), held_out)
    return {kind: rows for kind, rows in changes.items() if len(rows)}


def hand_sentences(subject: Subject) -> Iterator[str]:
    counts = [f"{notation.count(len(rows), 'row')} {kind}" for kind, rows in hand_changes(subject).items()]
    if counts:
        yield f"The data were changed by hand, with {joined(counts)}."
    if names := [PureWindowsPath(path).name for path in files_held_out(subject.project)]:
        yield f"The fit was {'tuned' if subject.is_tuned_on_test else 'tested'} on the rows of {joined(names)}."


def data_blocks(subject: Subject) -> Iterator[Block]:
    project, tallies = subject.project, [tally_of(each) for each in subject.own]
    sentences = [*rule_sentences(subject), *hand_sentences(subject)]
    if hidden := [each.name for each in project.series if each not in project.visible]:
        sentences.append(f"These series were hidden, and are left out: {notation.listed(hidden)}.")
    listed = {each.series.id for each in subject.own}
    if gone := [each.name for each in project.visible if each.id not in listed]:
        sentences.append(f"The row filter leaves out these series altogether: {notation.listed(gone)}.")
    shown = [place for place in range(len(Tally._fields)) if not place or any(each[place] for each in tallies)]
    if not sentences and len(shown) == 1:
        sentences.append(f"All {sum(each.fitted for each in tallies):,} points were used. None was excluded or edited.")
    if len(shown) > 1 and not subject.has_series:
        counts = [f"{TALLY_HEADINGS[place].lower()}, {tallies[0][place]:,}" for place in shown]
        sentences.append(f"Rows: {'; '.join(counts)}.")
    yield Paragraph(" ".join([f"Source: {source_name(project)}.", *sentences]))
    if len(shown) > 1 and subject.has_series:
        headings = [subject.project.series_heading, *(TALLY_HEADINGS[place] for place in shown)]
        rows = [
            [each.series.name, *(f"{tally[place]:,}" for place in shown)]
            for each, tally in zip(subject.own, tallies, strict=True)
        ]
        yield Table(headings, rows, range(1, len(headings)), "What became of the rows")
    if changes := hand_changes(subject):
        yield _changes_table(project, changes)
    notes = [*(subject.tables.notes(project) if subject.tables else ()), *column_notes(project)]
    if notes:
        yield Bullets(notes)


def _read_columns(project: Project) -> list[int]:
    """The columns in use, with those that they are computed from in place of computed ones."""
    sheet = project.sheet
    sources = (source for key in project.columns_in_use for source in sorted(sheet.sources(key)))
    return [key for key in dict.fromkeys(sources) if not sheet.columns[key].formula]


def _changes_table(project: Project, changes: dict[str, Ints]) -> Table:
    sheet, keys = project.sheet, _read_columns(project)

    def cell(key: int, row: int) -> Cell:
        column = sheet.columns[key]

        def text(value: float) -> str:
            return (notation.cell(column, value) or "—") if column.is_text else notation.value(column, value, 7)

        now = text(float(sheet.values_at(key, np.array([row]))[0]))
        before = text(float(column.values[row])) if row < sheet.file_rows else now
        return Cell(now, f"was {before}" if before != now else "")

    rows: list[list[str | Cell]] = [
        [kind.capitalize(), f"{row + 1:,}", *(cell(key, row) for key in keys)]
        for kind, changed in changes.items()
        for row in changed[:MOST_LISTED].tolist()
    ]
    caption = "Changes by hand"
    if any(len(each) > MOST_LISTED for each in changes.values()):
        caption += f": the first {MOST_LISTED} of each kind"
    headings = ["Change", "Row", *(sheet.columns[key].title for key in keys)]
    return Table(headings, rows, range(1, len(headings)), caption)
