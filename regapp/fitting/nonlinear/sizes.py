"""The natural size of each parameter, by dimensional analysis."""

import math

import numpy as np

from regapp.arrays import Floats
from regapp.expression.algebra import Node, nodes_in
from regapp.fitting.nonlinear.problem import Problem


def natural_sizes(problem: Problem) -> Floats:
    """The sizes at which terms of a sum are alike, functions take numbers near 1, and the curve is as large as y.

    Logarithms of sizes add where parts multiply, so these wishes are linear equations in them.
    """
    curve, count = problem.curve, len(problem.low)
    # The logarithm of a node's size: a multiple of each parameter's, and last a constant.
    units = np.eye(count + 1)
    known = [*map(_typical, problem.points.inputs), *np.where(problem.is_free, np.nan, problem.low)]
    logs: dict[Node, Floats] = {}
    wishes: list[Floats] = []
    for node in nodes_in(curve.root):
        parts = [logs[each] for each in node.arguments]
        match node.operation:
            case "variable" if math.isnan(known[node.index]):
                logs[node] = units[node.index - curve.input_count]
            case "variable":
                logs[node] = units[-1] * _log(known[node.index])
            case "number":
                logs[node] = units[-1] * _log(node.value)
            case "+" | "-" | "min" | "max":
                logs[node] = parts[0] if node.arguments[0].value != 0 else parts[1]
                if all(each.value != 0 for each in node.arguments):
                    wishes.append(parts[0] - parts[1])
            case "*":
                logs[node] = parts[0] + parts[1]
            case "/":
                logs[node] = parts[0] - parts[1]
            case "negative" | "abs":
                logs[node] = parts[0]
            case "sqrt":
                logs[node] = parts[0] / 2
            case "**" if math.isfinite(node.arguments[1].value):
                logs[node] = parts[0] * node.arguments[1].value
            case "**":
                logs[node] = parts[0]
                wishes.append(parts[1])
            case _:
                logs[node] = 0 * units[-1]
                wishes += parts
    equations = np.array([*wishes, logs[curve.root] - units[-1] * _log(_typical(problem.points.y))])
    equations = equations[np.isfinite(equations).all(axis=1)]
    return np.asarray(np.exp(np.clip(np.linalg.lstsq(equations[:, :-1], -equations[:, -1])[0], -600, 600)))


def _typical(values: Floats) -> float:
    return float(np.abs(values).mean())


def _log(size: float) -> float:
    return math.log(abs(size)) if 0 < abs(size) < math.inf else 0.0
