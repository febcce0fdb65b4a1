"""A report as HTML: one page that needs no other file, in markup simple enough for Qt to set as a PDF too."""

import base64
import html
import re
from collections.abc import Iterator

from regapp.files.report.blocks import Block, Bullets, Cell, Command, Equation, Paragraph, Report, Table

INK, MUTED, RULE, SHADE = "#1b1f24", "#57606a", "#d0d7de", "#f3f5f7"
# What the browser and the PDF have in common. Qt ignores a rule that it cannot parse, so these are kept plain.
STYLE = f"""
h1 {{ font-size: 16pt; font-weight: 600; margin-top: 0; margin-bottom: 2px; }}
h2 {{ font-size: 12pt; font-weight: 600; margin-top: 20px; margin-bottom: 4px; }}
p {{ margin-top: 5px; margin-bottom: 5px; line-height: 125%; }}
ul {{ margin-top: 4px; margin-bottom: 4px; }}
table {{ border-collapse: collapse; margin-top: 4px; margin-bottom: 6px; }}
th {{ font-weight: 600; border-top: 1px solid {INK}; border-bottom: 1px solid {INK}; padding: 3px 6px; }}
td {{ border-bottom: 1px solid {RULE}; padding: 3px 6px; }}
.small {{ color: {MUTED}; font-size: 8.5pt; }}
.caption {{ color: {MUTED}; margin-top: 10px; margin-bottom: 0; }}
.equation {{ font-size: 11.5pt; margin-left: 18px; margin-bottom: 8px; }}
.symbols {{ color: {MUTED}; margin-left: 18px; margin-top: 0; margin-bottom: 8px; }}
"""
BROWSER_STYLE = f"""
body {{ font: 10.5pt/1.45 system-ui, sans-serif; color: {INK}; background: white; overflow-wrap: break-word;
  max-width: 180mm; margin: 2em auto; padding: 0 1em; }}
p {{ line-height: 1.45; }}
img {{ width: 100%; margin-top: 1em; }}
table {{ font-variant-numeric: tabular-nums; }}
pre {{ font: 9.5pt/1.5 ui-monospace, Consolas, monospace; background: {SHADE}; padding: 8px 10px;
  white-space: pre-wrap; user-select: all; }}
h2, .caption {{ break-after: avoid; }}
tr, pre {{ break-inside: avoid; }}
@media print {{ body {{ margin: 0 auto; padding: 0; }} }}
"""
SCRIPTS = {0: "{}", 1: "<sup>{}</sup>", -1: "<sub>{}</sub>"}
SHORT_CELL = 22
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


def html_page(report: Report, svg: str) -> str:
    """The figure is an image and not part of the page, so nothing in it can reach the rest."""
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    lines = [
        "<!DOCTYPE html>",
        '<html lang="en">',
        '<head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escaped(report.plain_title)}</title>",
        f"<style>{STYLE}{BROWSER_STYLE}</style></head>",
        "<body>",
        head_of(report),
        f'<img alt="{escaped(report.caption)}" src="{source}">',
        caption_of(report),
    ]
    for section in report.sections:
        lines += [heading_of(section.heading), *map(markup_of, section.blocks)]
    return "\n".join([*lines, "</body>", "</html>", ""])


def escaped(text: str) -> str:
    return html.escape(CONTROLS.sub(" ", text))


def head_of(report: Report) -> str:
    title = "".join(SCRIPTS[level].format(escaped(text)) for text, level in report.title)
    return f'<h1>{title}</h1>\n<p class="small">{escaped(report.byline)}</p>'


def caption_of(report: Report) -> str:
    return f'<p class="small">{escaped(report.caption)}</p>'


def table_caption(table: Table) -> str:
    return f'<p class="caption">{escaped(table.caption)}</p>'


def heading_of(text: str) -> str:
    return f"<h2>{escaped(text)}</h2>"


def markup_of(block: Block) -> str:
    match block:
        case Paragraph():
            return f"<p>{escaped(block.text)}</p>"
        case Bullets():
            return "<ul>" + "".join(f"<li>{escaped(each)}</li>" for each in block.items) + "</ul>"
        case Equation():
            lines = (("equation", block.text), ("symbols", "; ".join(block.notes)))
            return "".join(f'<p class="{kind}">{escaped(text)}</p>' for kind, text in lines if text)
        case Command():
            return f"<pre>{escaped(str(block))}</pre>"
        case Table():
            return "\n".join(_table(block))


def _table(table: Table) -> Iterator[str]:
    def row(tag: str, cells: list[str]) -> str:
        sides = ("right" if place in table.numeric else "left" for place in range(len(cells)))
        written = (
            f'<{tag} align="{side}" valign="top">{text}</{tag}>' for side, text in zip(sides, cells, strict=True)
        )
        return f"<tr>{''.join(written)}</tr>"

    if table.caption:
        yield table_caption(table)
    yield f'<table width="{_width(table)}%">'
    yield f"<thead>{row('th', list(map(escaped, table.headings)))}</thead>"
    yield from (row("td", list(map(_cell, cells))) for cells in table.rows)
    yield "</table>"


def _width(table: Table) -> int:
    """A few short numbers are hard to follow across a whole page."""
    texts = (cell if isinstance(cell, str) else max(cell, key=len) for row in table.rows for cell in row)
    is_short = max(map(len, [*table.headings, *texts])) <= SHORT_CELL
    return min(100, 30 * len(table.headings)) if is_short else 100


def _cell(cell: str | Cell) -> str:
    text, detail = Cell(cell) if isinstance(cell, str) else cell
    return f'{escaped(text)}<br><span class="small">{escaped(detail)}</span>' if detail else escaped(text)
