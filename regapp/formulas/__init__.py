"""Formulas that are checked against the curve that they stand for."""

from regapp.formulas.equation import EquationText, equation_of
from regapp.formulas.languages import LANGUAGES, Formula, formula_of

__all__ = ["LANGUAGES", "EquationText", "Formula", "equation_of", "formula_of"]
