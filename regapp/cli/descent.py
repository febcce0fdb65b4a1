"""The command's options for gradient descent."""

import argparse
from dataclasses import replace
from typing import Any

from regapp.data import notation
from regapp.errors import UserError
from regapp.fitting.model import Model
from regapp.learn.descent import METHODS, Descent, descent_of, takes_descent, with_descent


def number(text: str) -> float:
    """A typed number, under the name that argparse shows in its message."""
    return notation.parse_number(text)


def add_descent_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("gradient descent").add_argument
    add("--solver", choices=("exact", *METHODS), help="the closed form, or gradient descent")
    add("--rate", type=number, help="the learning rate, which multiplies the mean gradient")
    add("--steps", type=int, metavar="N", help="stop there and report those coefficients")
    add("--batch-size", type=int, metavar="N", help="the rows in each stochastic step")
    add("--seed", type=int, metavar="N", help="of the stochastic shuffle")


def with_descent_options(model: Model[Any], options: argparse.Namespace) -> Model[Any]:
    """The model with the solver that the options ask for. Without --solver, a saved project's is adjusted."""
    descent = descent_of(model)
    if options.solver:
        descent = None if options.solver == "exact" else Descent(options.solver)
    given = {name: getattr(options, name) for name in ("rate", "steps", "batch_size", "seed")}
    given = {name: value for name, value in given.items() if value is not None}
    if descent is None:
        if given:
            raise UserError("--rate, --steps, --batch-size and --seed go with --solver batch or stochastic.")
        return with_descent(model, None)
    if not takes_descent(model):
        raise UserError(f"--solver does not apply to the {model.kind} model.")
    return with_descent(model, replace(descent, **given))
