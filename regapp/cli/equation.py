"""The command's options for equations and peaks, and `regapp models`."""

import argparse
import math
from dataclasses import replace
from typing import Any

from regapp.data import notation
from regapp.errors import UserError
from regapp.files.own_equations import model_for, own_equations
from regapp.fitting.model import Model
from regapp.fitting.nonlinear import LIBRARY, PEAK_SHAPES, Entry, Peaks
from regapp.fitting.nonlinear.narrowing import adjustable, as_equation, as_peaks
from regapp.fitting.nonlinear.peaks import BASELINE
from regapp.fitting.settings import AUTO

OPEN_ENDS = {"inf": math.inf, "+inf": math.inf, "-inf": -math.inf}


def add_equation_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("equations").add_argument
    add("--model", metavar="NAME|EQUATION", help="a name from `regapp models`, or text such as 'a*exp(-x/t) + c'")
    add("--start", action="append", default=[], metavar="NAME=VALUE", help="optional; repeats")
    add("--fix", action="append", default=[], metavar="NAME=VALUE", help="hold a parameter; repeats")
    add("--bound", action="append", default=[], metavar="NAME=LOW,HIGH", help="such as a=0,inf; repeats")
    add("--derive", action="append", default=[], metavar="NAME=FORMULA", help="such as 'half_life=t*log(2)'; repeats")
    add("--peaks", metavar="N|auto", help="how many, for a model such as gaussian-peaks (default auto)")
    add("--baseline", choices=[name for name, _ in BASELINE.choices], help="under the peaks (default auto)")


def with_equation_options(model: Model[Any], options: argparse.Namespace) -> Model[Any]:
    """The model that the options ask for, which is this one if none of them was given."""
    if options.model is not None:
        model = model_for(options.model).with_general_settings(model)
    elif options.peaks is not None and not adjustable(model):
        model = Peaks().with_general_settings(model)
    changes: dict[str, Any] = {}
    for option, field, parse, owner in (
        ("start", "start", notation.parse_number, adjustable(model)),
        ("fix", "fix", notation.parse_number, adjustable(model)),
        ("bound", "bounds", _ends, adjustable(model)),
        ("derive", "derived", str, as_equation(model)),
    ):
        for text in getattr(options, option):
            if not owner:
                raise UserError(f"--{option} goes with an equation, given with --model.")
            name, equals, value = text.partition("=")
            try:
                if not (equals and name.strip()):
                    raise UserError("A name and = must come first, as in a=1.")
                changes.setdefault(field, dict(getattr(owner, field)))[name.strip()] = parse(value)
            except UserError as error:
                raise UserError(f"--{option} {text}: {error}") from None
    for option, field, parse_setting in (("peaks", "count", _count), ("baseline", "baseline", str)):
        if (text := getattr(options, option)) is not None:
            if not as_peaks(model):
                raise UserError(f"--{option} goes with a model of peaks, such as --model gaussian-peaks.")
            changes[field] = parse_setting(text)
    return replace(model, **changes) if changes else model


def models_listing() -> str:
    groups = {
        "Equations": list(LIBRARY.values()),
        "Peaks, with --peaks N|auto and --baseline": list(PEAK_SHAPES.values()),
        "Your own": list(own_equations().values()),
    }
    width = max(len(entry.name) for entries in groups.values() for entry in entries)
    lines = ["Give --model one of these names, or an equation such as 'a*exp(-x/t) + c'."]
    for heading, entries in groups.items():
        if entries:
            lines += ["", heading, *(f"  {entry.name:<{width}}  {_summary(entry)}" for entry in entries)]
    return "\n".join(lines) + "\n"


def _summary(entry: Entry) -> str:
    if entry in PEAK_SHAPES.values():
        return f"{entry.title}: the position, height, FWHM and area of each"
    derived = f"; gives {', '.join(dict(entry.derived))}" if entry.derived else ""
    return f"{entry.title}: {entry.equation}{derived}"


def _ends(text: str) -> tuple[float, float]:
    parts = [each.strip().lower() for each in text.split(",")]
    if len(parts) != 2:
        raise UserError("Bounds are two numbers with a comma between them, as in a=0,inf.")
    low, high = parts[0] or "-inf", parts[1] or "inf"
    return OPEN_ENDS.get(low) or notation.parse_number(low), OPEN_ENDS.get(high) or notation.parse_number(high)


def _count(text: str) -> int | str:
    if text.lower() == AUTO:
        return AUTO
    if not (text.isascii() and text.isdecimal() and len(text) < 10):
        raise UserError(f"--peaks: “{text}” is not a whole number or auto.")
    return int(text)
