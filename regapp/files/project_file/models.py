"""Models as JSON: their settings by name, with nested models and infinite bounds."""

import dataclasses
import math
from typing import Any

import numpy as np

from regapp.errors import FileError
from regapp.files.project_file.schema import ModelRecord
from regapp.fitting.catalogue import MODELS
from regapp.fitting.model import Model
from regapp.learn.descent import Descent


def model_record(model: Model[Any]) -> ModelRecord:
    return ModelRecord(**_encoded(model))


def model_from(record: ModelRecord) -> Model[Any]:
    """The model checks its own settings, as it does in the library."""
    if record.kind not in MODELS:
        raise FileError(f"it has a model of the unknown kind {record.kind!r}")
    return MODELS[record.kind](**{name: _decoded(value) for name, value in record.settings.items()})


def _encoded(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        settings = {each.name: _encoded(getattr(value, each.name)) for each in dataclasses.fields(value)}
        return {"kind": getattr(value, "kind"), "settings": settings}  # noqa: B009
    if isinstance(value, tuple):
        return [_encoded(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        # JSON has no infinity.
        return {"number": repr(float(value))}
    return value.item() if isinstance(value, np.generic) else value


def _decoded(value: Any) -> Any:
    match value:
        case list():
            return tuple(map(_decoded, value))
        case {"number": "inf" | "-inf" | "nan" as number}:
            return float(number)
        case {"kind": Descent.kind, "settings": dict(settings)}:
            return Descent(**{name: _decoded(each) for name, each in settings.items()})
        case {"kind": str(kind), "settings": dict(settings)}:
            return model_from(ModelRecord(kind, settings))
    return value
