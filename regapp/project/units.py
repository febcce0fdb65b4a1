"""The units of a project's columns and of its parameters, where they are certain. Otherwise they are empty."""

import ast
from collections.abc import Sequence

from regapp.data.sheet import Sheet
from regapp.data.units import PURE, product, stated_unit, titled
from regapp.expression.parsing import parsed
from regapp.fitting.fit import Fit
from regapp.fitting.meanings import dimensions_of
from regapp.project.project import Project


def unit_of(sheet: Sheet, key: int) -> str:
    column = sheet.columns[key]
    if not column.formula:
        return stated_unit(column)
    return _unit(parsed(column.formula.source), [unit_of(sheet, each) for each in column.formula.inputs])


def title_with_units(sheet: Sheet, key: int) -> str:
    """A computed column's title gains its unit or, as for a logarithm, those of the columns that it is made of."""
    column = sheet.columns[key]
    if not column.formula:
        return column.title
    if (unit := unit_of(sheet, key)) not in ("", PURE):
        return titled(column.title, unit)
    sources = [(sheet.columns[each].short_name, unit_of(sheet, each)) for each in column.formula.inputs]
    given = [f"{name} in {unit}" for name, unit in sources if unit not in ("", PURE) and f"({unit})" not in column.name]
    return ", ".join([column.title, *given])


def parameter_units(project: Project, fit: Fit) -> dict[str, str]:
    """By the name of each parameter and derived value that has one. A fit counts dates in days."""
    x = "d" if project.input_columns[0].is_date else unit_of(project.sheet, project.roles.inputs[0])
    y = unit_of(project.sheet, project.roles.y)
    units = {name: product((y, each.y), (x, each.x)) for name, each in dimensions_of(fit).items()}
    # The gas constant in the library's Arrhenius equation is in J/(mol·K).
    if x == "K" and fit.model.identity()["model"] == "arrhenius":
        units["Ea"] = "J/mol"
    return {name: unit for name, unit in units.items() if unit}


def _unit(node: ast.expr, inputs: Sequence[str]) -> str:
    """Any number but 1 may be a conversion, as in t/60 or T + 273.15, and leaves the unit unknown."""
    match node:
        case ast.Name(id=name) if name.startswith("x"):
            return inputs[int(name[1:]) - 1]
        case ast.UnaryOp(operand=inner) | ast.Call(func=ast.Name(id="abs"), args=[inner]):
            return _unit(inner, inputs)
        case ast.Call(func=ast.Name(id="log" | "log10" | "log2")):
            return PURE
        case ast.BinOp(left=ast.Constant(value=1), op=ast.Div(), right=right):
            return product((_unit(right, inputs), -1))
        case ast.BinOp(left=left, op=ast.Pow(), right=ast.Constant(value=int() as power)):
            return product((_unit(left, inputs), power))
        case ast.BinOp(left=left, op=ast.Mult() | ast.Div() as sign, right=right):
            return product((_unit(left, inputs), 1), (_unit(right, inputs), -1 if isinstance(sign, ast.Div) else 1))
        case ast.BinOp(left=left, op=ast.Add() | ast.Sub(), right=right) if _unit(left, inputs) == _unit(right, inputs):
            return _unit(left, inputs)
    return ""
