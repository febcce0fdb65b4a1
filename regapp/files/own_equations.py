"""The equations that a user has saved, in one file of their own data folder."""

from pathlib import Path

import msgspec

from regapp.assets import user_folder
from regapp.errors import FileError, UserError
from regapp.expression.symbols import with_parameters
from regapp.files.atomic import write_bytes
from regapp.fitting.nonlinear import LIBRARY, PEAK_SHAPES, Entry, Equation, NonlinearModel, model_named

LONGEST_NAME = 60


def own_equations() -> dict[str, Entry]:
    """By name, in the order saved."""
    try:
        entries = msgspec.json.decode(_path().read_bytes(), type=list[Entry])
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, msgspec.MsgspecError) as error:
        raise FileError(f"Cannot read your saved equations in {_path()}: {error}.") from None
    return {entry.name: entry for entry in entries}


def save_equation(name: str, model: Equation) -> Entry:
    """Saves the model's text and derived values, in place of any that has this name."""
    name, entry = " ".join(name.split()), model.entry
    if not 0 < len(name) <= LONGEST_NAME:
        raise UserError(f"The name must have from 1 to {LONGEST_NAME} characters.")
    if name.lower() in (*LIBRARY, *(each.name for each in PEAK_SHAPES.values())):
        raise UserError(f"The library already has “{name}”. Choose another name.")
    # Text that does not parse is refused.
    with_parameters(entry.equation, ("x",) if "`" not in entry.equation else entry.equation.split("`")[1::2])
    saved = Entry(name, name, entry.equation, entry.typical, (*entry.derived, *dict(model.derived).items()))
    _write(own_equations() | {name: saved})
    return saved


def forget_equation(name: str) -> None:
    _write({other: entry for other, entry in own_equations().items() if other != name})


def model_for(text: str) -> NonlinearModel:
    """As `model_named`, with saved names too. The model holds their text, so that a project opens anywhere."""
    model = model_named(text)
    is_typed = isinstance(model, Equation) and not model.entry.name
    if is_typed and (entry := own_equations().get(text.strip())):
        return Equation(entry.equation, entry.derived)
    return model


def _path() -> Path:
    return user_folder("equations.json")


def _write(entries: dict[str, Entry]) -> None:
    try:
        _path().parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"Cannot make the folder {_path().parent}: {str(error.strerror).lower()}.") from None
    write_bytes(_path(), msgspec.json.format(msgspec.json.encode(list(entries.values()))))
