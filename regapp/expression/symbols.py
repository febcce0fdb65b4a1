"""Tells an equation's inputs from its parameters."""

import ast
import re
import unicodedata
from collections.abc import Sequence

from regapp.errors import FitError
from regapp.expression.functions import FUNCTIONS
from regapp.expression.parsing import NAME, SYNONYMS, identifier, renamed, syntax_tree, variables_in

PI = ("pi", "π", "PI")
# Functions whose names are also usual for parameters, as in min + (max - min)*f.
ALSO_PARAMETERS = ("min", "max", "sign", "dispersion")
LEFT_SIDE = re.compile(rf"\s*(?P<output>`[^`]*`|{NAME})\s*(?:\((?P<inputs>[^()]*)\))?\s*[=~](?!=)")


def with_parameters(text: str, inputs: Sequence[str], parameters: Sequence[str] = ()) -> tuple[str, tuple[str, ...]]:
    """An equation as canonical arithmetic in its inputs and then its parameters, with the parameters' names.

    Those come in the order met, after any that are given.
    """
    right, output, arguments = _sides(text)
    tree = syntax_tree(right)
    uses = variables_in(tree)
    typed = list(dict.fromkeys(each.id for each in uses))
    meanings = dict.fromkeys(PI, "pi")
    powers = [each for each in ast.walk(tree) if isinstance(each, ast.BinOp) and isinstance(each.op, ast.Pow)]
    if all(any(use is power.left for power in powers) for use in uses if use.id == "e"):
        meanings["e"] = "e"
    candidates = [name for name in typed if name not in parameters]
    meanings |= {name: f"x{axis + 1}" for name, axis in _inputs_among(candidates, inputs, arguments).items()}

    found = tuple(dict.fromkeys([*parameters, *(name for name in typed if name not in meanings)]))
    for name in found:
        if name.startswith("`"):
            raise FitError(f"No input is called “{name[1:-1]}”.")
        if SYNONYMS.get(name, name) in FUNCTIONS and name not in ALSO_PARAMETERS:
            raise FitError(f"{name} is a function, and needs a value in brackets, as in {name}(x).")
        if name == output:
            raise FitError(f"{name} is on both sides of the equation. Solve it for {name}.")
    meanings |= {name: f"x{index}" for index, name in enumerate(found, len(inputs) + 1)}
    return renamed(tree, meanings.__getitem__), found


def named_inputs(text: str, columns: Sequence[str]) -> list[str]:
    """The columns that an equation names, in order. There are none if it uses x or x1, or does not parse."""
    try:
        right, output, _ = _sides(text)
        typed = {unicodedata.normalize("NFKC", each.id) for each in variables_in(syntax_tree(right))}
    except FitError:
        return []
    if typed & ({"x", "x1"} - set(columns)):
        return []
    return [name for name in columns if {identifier(name), f"`{name}`"} & typed - {output}]


def _sides(text: str) -> tuple[str, str, list[str]]:
    """The right side, the name on the left, and the names in brackets after it, as in f(t) = …"""
    right, output, arguments = text, "", []
    if left := LEFT_SIDE.match(text):
        right, output, arguments = text[left.end() :], left["output"], re.findall(NAME, left["inputs"] or "")
    is_transformed = arguments and SYNONYMS.get(output.lower(), output.lower()) in FUNCTIONS
    if is_transformed or "=" in re.sub("`[^`]*`", "", right):
        raise FitError("Only y may stand on the left of the equation. To fit log(y), choose that as the y column.")
    if not right.strip():
        raise FitError("Type an equation, such as a*exp(-x/t) + c.")
    return right.strip(), output, arguments


def _inputs_among(typed: Sequence[str], inputs: Sequence[str], arguments: Sequence[str]) -> dict[str, int]:
    """Which input each typed name stands for, if any.

    Each input takes the first of its spellings that is used. So beside x, a column's name, or x1, is a parameter:
    a*exp(-x/t) means the same whether or not the column is called t.
    """
    found = {f"`{name}`": axis for axis, name in enumerate(inputs)}
    own = {identifier(name) for name in inputs}
    for axis, name in enumerate(inputs):
        spellings = [arguments[axis]] if len(arguments) == len(inputs) else []
        if len(inputs) == 1:
            spellings += ["x", identifier(name), "x1", "X", identifier(name).lower()]
        else:
            spellings += [identifier(name), *({f"x{axis + 1}"} - own)]
        for spelling in spellings:
            if used := [each for each in typed if unicodedata.normalize("NFKC", each) == spelling]:
                found = dict.fromkeys(used, axis) | found
                break
    if len(inputs) > 1 and "x" in typed and "x" not in found:
        raise FitError(f"With {len(inputs)} inputs, write x1, x2, … or the columns' names in place of x.")
    return found
