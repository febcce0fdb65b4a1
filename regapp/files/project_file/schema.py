"""What project.json holds. A change that older files cannot meet needs a new VERSION and a migration."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from regapp.files.project_file.style_schema import PlotStyleRecord, SeriesStyleRecord

SUFFIX = ".regapp"
VERSION = 2
MANIFEST = "project.json"
MOST_ROWS = 30_000_000

Count = Annotated[int, Meta(ge=0, le=MOST_ROWS)]
Id = Annotated[int, Meta(ge=0, lt=2**31)]
Ids = Annotated[tuple[Id, ...], Meta(min_length=1)]
Number = Annotated[float, Meta(ge=-1.7e308, le=1.7e308)]
Share = Annotated[float, Meta(gt=0, lt=1)]
Range = tuple[Number, Number]
ArrayName = str


class FormatStamp(Struct):
    format: Literal["regapp"]
    version: Annotated[int, Meta(ge=1)]


class FormulaRecord(Struct):
    source: str
    inputs: tuple[Id, ...]


class ColumnRecord(Struct):
    id: Id
    name: str
    values: ArrayName | None = None
    unit: str = ""
    origin: Annotated[int, Meta(gt=-(10**18), lt=10**18)] | None = None
    utc: bool = False
    categories: tuple[str, ...] | None = None
    formula: FormulaRecord | None = None
    is_helper: bool = False
    file_name: str = ""


class ChangeRecord(Struct):
    column: int
    rows: ArrayName
    values: ArrayName


class ChoiceRecord(Struct):
    inputs: Ids
    outputs: Ids
    by: Id | None = None
    weights: Id | None = None
    weights_are_sd: bool = False
    weight_rule: Literal["", "1/y", "1/y²", "1/x", "1/x²"] = ""
    sd_x: Id | None = None


class RolesRecord(Struct):
    inputs: Ids
    y: Id
    weights: Id | None = None
    weights_are_sd: bool = False
    sd_x: Id | None = None


class SeriesRecord(Struct):
    id: Id
    name: str
    roles: RolesRecord
    by: Id | None = None
    group: str = ""
    is_hidden: bool = False
    style: SeriesStyleRecord = field(default_factory=SeriesStyleRecord)


class HoldoutRecord(Struct):
    kind: Literal["none", "random", "last"] = "none"
    share: Share = 0.2
    seed: Id = 0


class RulesRecord(Struct):
    holdout: HoldoutRecord
    where: str = ""
    x_range: Range | None = None
    auto_by_test: bool = False


class ModelRecord(Struct):
    """`settings` are named as in the library. One may be a ModelRecord, or {"number": "inf"}."""

    kind: str
    settings: dict[str, Any]


class KeptRecord(Struct):
    id: Id
    series: SeriesRecord
    model: ModelRecord


class DrawnRecord(Struct):
    label: str
    x_column: Id
    y_column: Id
    x: ArrayName
    y: ArrayName
    rmse: Number
    loo_rmse: Number | None


class ReadOffRecord(Struct):
    given_y: str = ""
    given_x: str = ""
    area: Range | None = None


class ViewRecord(Struct):
    x_range: Range | None = None
    y_range: Range | None = None
    log_x: bool = False
    log_y: bool = False
    level: Share = 0.95
    confidence: bool = True
    prediction: bool = False
    sticks: bool = False
    components: bool = False
    lens: bool = True
    lens_at: Number | None = None
    plot: Literal["curve", "actual", "surface"] = "curve"
    along: Count = 0
    held: tuple[Number, ...] = ()


class FileRecord(Struct):
    """`path` is relative to the project. `key` lets the author's own machine look up where the file is."""

    path: str
    key: Annotated[str, Meta(pattern=r"^[0-9a-f]{0,64}\Z")] = ""


class SourceRecord(Struct):
    name: str
    files: tuple[FileRecord, ...]
    options: dict[str, Any]
    simulation: dict[str, Any] | None = None
    test_files: tuple[FileRecord, ...] = ()


class Manifest(FormatStamp):
    file_rows: Count
    rows: Count
    columns: Annotated[tuple[ColumnRecord, ...], Meta(min_length=1)]
    changes: tuple[ChangeRecord, ...]
    choice: ChoiceRecord
    series: Annotated[tuple[SeriesRecord, ...], Meta(min_length=1)]
    active: Id
    rules: RulesRecord
    model: ModelRecord
    shared: tuple[str, ...]
    kept: tuple[KeptRecord, ...]
    drawn: tuple[DrawnRecord, ...]
    read_off: ReadOffRecord
    view: ViewRecord
    style: PlotStyleRecord
    source: SourceRecord
