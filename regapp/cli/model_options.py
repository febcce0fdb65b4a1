"""The options that choose and set a model. They follow from each model's settings."""

import argparse
from dataclasses import replace
from typing import Any

from regapp.cli.descent import with_descent_options
from regapp.cli.equation import add_equation_options, with_equation_options
from regapp.data import notation
from regapp.errors import UserError
from regapp.fitting.catalogue import MODELS
from regapp.fitting.model import Model
from regapp.fitting.nonlinear.model import EQUATIONS
from regapp.fitting.settings import AUTO, Kind, Setting
from regapp.project.project import Project

METAVARS = {Kind.WHOLE: "N", Kind.NUMBER: "NUMBER", Kind.LENGTH: "LENGTH", Kind.TEXT: "TEXT"}
# Equations have options of their own, which repeat and name parameters.
PLAIN_MODELS = {kind: model for kind, model in MODELS.items() if model.family is not EQUATIONS}
# The bases have no setting that tells them apart, so an option names them.
BASES = [kind for kind, model in PLAIN_MODELS.items() if not any(each.selects_model for each in model.settings)]


def add_model_options(parser: argparse.ArgumentParser) -> None:
    choose = parser.add_argument_group("model", "the default is --degree auto").add_mutually_exclusive_group()
    adjust = parser.add_argument_group("model settings", "with dates, a LENGTH may be a duration such as 6h")
    choose.add_argument("--basis", choices=BASES)
    for option, setting in _settings().items():
        add = (choose if setting.selects_model else adjust).add_argument
        text = setting.tip.replace("%", "%%")
        if setting.kind is Kind.SWITCH:
            add(f"--{option}", action="store_const", const=not setting.inverted, help=text)
        elif setting.kind is Kind.CHOICE:
            add(f"--{option}", metavar="|".join(str(value) for value, _ in setting.choices), help=text)
        else:
            add(f"--{option}", metavar=METAVARS[setting.kind] + ("|auto" if setting.has_auto else ""), help=text)
    add_equation_options(parser)


def model_from(options: argparse.Namespace, project: Project) -> Model[Any]:
    """The project's model as the options change it."""
    given = {
        option: value for option in _settings() if (value := getattr(options, option.replace("-", "_"))) is not None
    }
    model = project.model
    selected = (
        kind for kind, each in PLAIN_MODELS.items() if any(s.selects_model and s.option in given for s in each.settings)
    )
    kind = options.basis or next(selected, None)
    if kind and options.model is not None:
        raise UserError(f"--model is not allowed with an option that chooses the {kind} model.")
    if kind and kind != model.kind:
        model = MODELS[kind](robust=model.robust, noise=model.noise)
    model = with_equation_options(model, options)
    own = {each.option: each for each in model.settings}
    changes = {}
    for option, value in given.items():
        if option not in own:
            raise UserError(f"--{option} does not apply to the {model.kind} model.")
        changes[own[option].name] = _parsed(own[option], value, project)
    return with_descent_options(replace(model, **changes), options)


def _settings() -> dict[str, Setting]:
    """By option. Models may share one, each with its own range."""
    settings: dict[str, Setting] = {}
    for model in PLAIN_MODELS.values():
        for setting in model.settings:
            settings.setdefault(setting.option, setting)
    return settings


def _parsed(setting: Setting, text: Any, project: Project) -> Any:
    if setting.kind in (Kind.SWITCH, Kind.TEXT):
        return text
    if setting.kind is Kind.CHOICE:
        return next((value for value, _ in setting.choices if str(value) == text.lower()), text)
    if text.lower() == AUTO:
        return AUTO
    try:
        if setting.kind is Kind.WHOLE:
            return int(text)
        return project.parse_length(text) if setting.kind is Kind.LENGTH else notation.parse_number(text)
    except ValueError as error:
        reason = error if isinstance(error, UserError) else f"“{text}” is not a whole number or auto."
        raise UserError(f"--{setting.option}: {reason}") from None
