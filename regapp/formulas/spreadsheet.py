"""A fit as a spreadsheet formula of the cells A2, B2, …, or as a table with a lookup formula."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from regapp.data.column import Column
from regapp.data.notation import inert
from regapp.errors import FitError
from regapp.expression.form import Form
from regapp.formulas.dialects import Excel
from regapp.formulas.pieces import Pieces

LONGEST_FORMULA = 8192


def spreadsheet(form: Form | Pieces, inputs: Sequence[Column], y: Column, decimal_comma: bool) -> str:
    cells = [_from_origin(column, f"{_letters(index)}2") for index, column in enumerate(inputs)]
    local = str.maketrans({".": ",", ",": ";"} if decimal_comma else {})
    if isinstance(form, Pieces):
        names = [inert(inputs[0].title), inert(y.title), "piece", "t", "", "from", "c0", "c1", "c2", "c3"]
        lines = ("\t".join(row).translate(local) for row in _lookup(form, inputs[0], cells[0]))
        return "\n".join(["\t".join(name.replace('"', "″") for name in names), *lines]) + "\n"
    scaled = [f"({Excel(cells).text(each)})" for each in form.definitions]
    formula = "=" + Excel([*cells, *scaled]).text(form.body).translate(local)
    if len(formula) > LONGEST_FORMULA:
        raise FitError(f"This formula has {len(formula):,} characters, and Excel's limit is {LONGEST_FORMULA:,}.")
    return formula + "\n"


def _lookup(pieces: Pieces, column: Column, x: str) -> list[list[str]]:
    """The rows under the header: x goes in A2, and B2 to D2 can be filled down beside more."""
    count, number = len(pieces.coefficients), Excel([]).number

    def span(letter: str, rows: int = count) -> str:
        return f"${letter}$2:${letter}${rows + 1}"

    start, end = (f"INDEX({span('F', count + 1)},C2{shift})" for shift in ("", "+1"))
    c0, c1, c2, c3 = (f"INDEX({span(letter)},C2)" for letter in "GHIJ")
    # A spreadsheet's dates are only good to about a microsecond, so the ends get that much slack.
    slack = "1E-10" if column.is_date else "0"
    outside = f"OR({x}<$F$2-{slack},{x}>$F${count + 2}+{slack})"
    middle = number(float(f"{pieces.breaks[[0, -1]].mean():.15g}"))[0]
    working = [
        f"={_serial(column)}+{middle}" if column.is_date else middle,
        f'=IF(C2=0,"outside the fitted range",{c0}+D2*({c1}+D2*({c2}+D2*{c3})))',
        f"=IF({outside},0,MATCH(MAX({x},$F$2),{span('F')},1))",
        f"=IF(C2=0,0,({x}-{start})/({end}-{start}))",
    ]
    rows: list[list[float]] = [*pieces.coefficients.tolist(), []]
    table = [[at, *row] for at, row in zip(pieces.breaks.tolist(), rows, strict=True)]
    return [
        [*(working if index == 0 else [""] * 4), "", *(number(value)[0] for value in row)]
        for index, row in enumerate(table)
    ]


def _from_origin(column: Column, cell: str) -> str:
    return f"({cell}-{_serial(column)})" if column.is_date else cell


def _serial(column: Column) -> str:
    """The origin as a spreadsheet date. Counting from 1970 also serves years that DATE lacks."""
    origin = datetime(1970, 1, 1) + timedelta(microseconds=column.origin or 0)
    seconds = (origin - origin.replace(hour=0, minute=0, second=0, microsecond=0)).total_seconds()
    day = f"DATE({origin.year},{origin.month},{origin.day})"
    if origin.year <= 1900:
        day = f"(DATE(1970,1,1){(origin - datetime(1970, 1, 1)).days})"
    return f"({day}+{seconds:.15g}/86400)" if seconds else day


def _letters(index: int) -> str:
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
