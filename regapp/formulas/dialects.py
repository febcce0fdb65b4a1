"""Prints canonical arithmetic in each language, with the brackets that it needs there."""

import ast
from collections.abc import Sequence

from regapp.data.notation import SUPERSCRIPTS
from regapp.expression.parsing import parsed

SUM, NEGATIVE, PRODUCT, POWER, ATOM = range(5)

Printed = tuple[str, int]
"""Text, and how tightly it binds."""


class Dialect:
    """Python's notation; the others say where they differ. `variables` stand for x1, x2, …"""

    plus, minus, times, over, negative = " + ", " - ", " * ", " / ", "-"
    opening, closing, comma = "(", ")", ", "
    pi, e = "np.pi", "np.e"

    def __init__(self, variables: Sequence[str]) -> None:
        self.variables = variables

    def text(self, source: str) -> str:
        return self._print(parsed(source))[0]

    def summands(self, source: str) -> list[str]:
        """The outermost terms, each with its sign, between which a line may break."""
        node, later = parsed(source), []
        while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            later.append(self._summand(node))
            node = node.left
        return [self._print(node)[0], *reversed(later)]

    def number(self, value: float) -> Printed:
        return repr(value), ATOM

    def power(self, base: ast.expr, exponent: ast.expr) -> Printed:
        return f"{self.bound(base, ATOM)}**{self.bound(exponent, ATOM)}", POWER

    def quotient(self, top: ast.expr, bottom: ast.expr) -> Printed:
        return self._product(top, self.over, self.bound(bottom, POWER))

    def call(self, name: str, argument: str) -> Printed:
        if name in ("erf", "erfc"):
            return f"np.vectorize(math.{name}, otypes=[float])({argument})", ATOM
        special = {"asin": "arcsin", "acos": "arccos", "atan": "arctan", "min": "minimum", "max": "maximum"}
        return f"np.{special.get(name, name)}({argument})", ATOM

    def negated(self, operand: ast.expr) -> str:
        return self.bound(operand, PRODUCT)

    def bound(self, node: ast.expr, at_least: int) -> str:
        text, binding = self._print(node)
        return text if binding >= at_least else f"{self.opening}{text}{self.closing}"

    def _summand(self, node: ast.BinOp) -> str:
        return (self.plus if isinstance(node.op, ast.Add) else self.minus) + self.bound(node.right, PRODUCT)

    def _product(self, left: ast.expr, sign: str, right: str) -> Printed:
        text, binding = self._print(left)
        text = f"{self.opening}{text}{self.closing}" if binding == SUM else text
        return text + sign + right, NEGATIVE if binding == NEGATIVE else PRODUCT

    def _print(self, node: ast.expr) -> Printed:
        match node:
            case ast.Constant(value=int() | float() as value):
                return self.number(value)
            case ast.Name(id=name):
                return {"pi": self.pi, "e": self.e}.get(name) or self.variables[int(name[1:]) - 1], ATOM
            case ast.UnaryOp(operand=operand):
                return self.negative + self.negated(operand), NEGATIVE
            case ast.Call(func=ast.Name(id=name), args=arguments):
                return self.call(name, self.comma.join(self._print(each)[0] for each in arguments))
            case ast.BinOp(left=left, op=ast.Pow(), right=right):
                return self.power(left, right)
            case ast.BinOp(left=left, op=ast.Div(), right=right):
                return self.quotient(left, right)
            case ast.BinOp(left=left, op=ast.Mult(), right=right) if quotient := _over(left, right):
                return self._print(quotient)
            case ast.BinOp(left=left, op=ast.Mult(), right=right):
                return self._product(left, self.times, self.bound(right, PRODUCT))
            case ast.BinOp(left=left):
                return self._print(left)[0] + self._summand(node), SUM
        raise AssertionError(f"not canonical: {ast.dump(node)}")


class C(Dialect):
    pi, e = "3.141592653589793", "2.718281828459045"

    def number(self, value: float) -> Printed:
        return repr(float(value)), ATOM

    def power(self, base: ast.expr, exponent: ast.expr) -> Printed:
        return f"pow({self.bound(base, SUM)}, {self.bound(exponent, SUM)})", ATOM

    def call(self, name: str, argument: str) -> Printed:
        if name == "sign":
            return f"(double)(({argument} > 0) - ({argument} < 0))", POWER
        return f"{'f' + name if name in ('abs', 'min', 'max') else name}({argument})", ATOM


class Excel(Dialect):
    plus, minus, times, over, comma = "+", "-", "*", "/", ","
    pi, e = "PI()", "EXP(1)"

    def number(self, value: float) -> Printed:
        return repr(value).removesuffix(".0").upper(), ATOM

    def power(self, base: ast.expr, exponent: ast.expr) -> Printed:
        return f"{self.bound(base, ATOM)}^{self.bound(exponent, ATOM)}", POWER

    def negated(self, operand: ast.expr) -> str:
        # Spreadsheets read -x^2 as (-x)^2.
        return self.bound(operand, ATOM)

    def call(self, name: str, argument: str) -> Printed:
        if name == "log2":
            return f"(LN({argument})/LN(2))", ATOM
        return f"{'LN' if name == 'log' else name.upper()}({argument})", ATOM


class Latex(Dialect):
    times, opening, closing = r" \cdot ", r"\left(", r"\right)"
    pi, e = r"\pi", "e"

    def number(self, value: float) -> Printed:
        digits, exponent = _scientific(value)
        return (rf"{digits} \times 10^{{{exponent}}}", PRODUCT) if exponent else (digits, ATOM)

    def power(self, base: ast.expr, exponent: ast.expr) -> Printed:
        return f"{{{self.bound(base, ATOM)}}}^{{{self.bound(exponent, SUM)}}}", POWER

    def quotient(self, top: ast.expr, bottom: ast.expr) -> Printed:
        return rf"\frac{{{self.bound(top, SUM)}}}{{{self.bound(bottom, SUM)}}}", POWER

    def call(self, name: str, argument: str) -> Printed:
        if name in ("sqrt", "abs"):
            return rf"\sqrt{{{argument}}}" if name == "sqrt" else rf"\left|{argument}\right|", ATOM
        special = {
            "log": "ln",
            "log10": "log_{10}",
            "log2": "log_2",
            "asin": "arcsin",
            "acos": "arccos",
            "atan": "arctan",
            "erf": "mathrm{erf}",
            "erfc": "mathrm{erfc}",
            "sign": "mathrm{sign}",
        }
        return rf"\{special.get(name, name)}\left({argument}\right)", POWER


class Typeset(Dialect):
    """Plain text to be read, which no label can mistake for markup."""

    minus, times, negative = " − ", "·", "−"
    pi, e = "π", "e"

    def number(self, value: float) -> Printed:
        digits, exponent = _scientific(value)
        return (f"{digits}×10{str(exponent).translate(SUPERSCRIPTS)}", PRODUCT) if exponent else (digits, ATOM)

    def power(self, base: ast.expr, exponent: ast.expr) -> Printed:
        raised = self.bound(exponent, ATOM)
        return self.bound(base, ATOM) + (raised.translate(SUPERSCRIPTS) if raised.isdigit() else f"^{raised}"), POWER

    def call(self, name: str, argument: str) -> Printed:
        return f"{'ln' if name == 'log' else name}({argument})", ATOM


class Compact(Typeset):
    """For an equation in symbols, where a quotient reads best as tight as a product."""

    over = "/"


def _over(numerator: ast.expr, node: ast.expr) -> ast.expr | None:
    """If the node begins with 1/, the same with this numerator."""
    match node:
        case ast.BinOp(left=ast.Constant(value=1), op=ast.Div() as sign, right=right):
            return ast.BinOp(numerator, sign, right)
        case ast.BinOp(left=left, op=ast.Div() | ast.Mult() as sign, right=right) if start := _over(numerator, left):
            return ast.BinOp(start, sign, right)
    return None


def _scientific(value: float) -> tuple[str, int]:
    """The digits, and a power of ten that is 0 unless the number is clearer with one."""
    text = repr(float(value)).removesuffix(".0")
    if "e" not in text and text.endswith("000000"):
        text = f"{text[0]}.{text[1:]}".rstrip("0").rstrip(".") + f"e{len(text) - 1}"
    digits, _, exponent = text.partition("e")
    return digits, int(exponent or 0)
