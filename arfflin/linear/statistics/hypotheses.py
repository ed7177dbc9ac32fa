"""Reading linear hypotheses, such as "a = 2 * b, c = 0". They are parsed and never run as code."""

import ast
import itertools
import re
from collections.abc import Mapping, Sequence

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import UsageError, did_you_mean, quote, quote_list

EXAMPLE = 'write one such as "a = 2 * b, c = 0"'
MAX_LENGTH = 10_000


def restrictions(text: str, columns: Mapping[str, Sequence[int]], count: int) -> Floats:
    """Return rows (k, count + 1) that times [coefficients, 1] are 0 if the hypothesis holds.

    `columns` has the indices of the coefficients that each name stands for. A name of several,
    such as that of a factor, gives a row for each.
    """
    names = {_tight(name): indices for name, indices in columns.items()}
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    found: list[Sequence[int]] = []

    def alias(match: re.Match[str]) -> str:
        found.append(names[match[2]])
        return f" _{len(found) - 1} "

    code = re.sub(rf"(?<![\w.])([`'\"]?)({longest_first})\1(?![\w.\[])", alias, _tight(text))
    if unknown := re.search(r"(?<![\w.])(?!_\d)[^\W\d][\w.]*", code):
        hint = did_you_mean(unknown[0], columns, f"it has {quote_list(list(columns))}")
        raise UsageError(f"--hypothesis: the model has no coefficient {quote(unknown[0])}{hint}")
    try:
        equations = [re.split("=+", part) for part in re.split("[,;]", code[:MAX_LENGTH])]
        sides = [[_side(side, found, count) for side in each] for each in equations]
        rows = np.vstack([row for each in sides for row in _differences(each)])
    except (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError):
        rows = np.zeros((1, count + 1))
    if len(code) > MAX_LENGTH or not (np.isfinite(rows).all() and rows[:, :-1].any(axis=1).all()):
        raise UsageError(f"--hypothesis {quote(text)} is not linear in coefficients; {EXAMPLE}")
    return rows


def _tight(text: str) -> str:
    """Drop the spaces that mean nothing. Those around = tell an equation from a label's name."""
    return re.sub(r" ?([-+*/^(),:<>]) ?", r"\1", " ".join(text.split()))


def _differences(sides: list[Floats]) -> list[Floats]:
    """Return each side of an equation less the next. A lone side is taken to equal 0."""
    return [left - right for left, right in itertools.pairwise(sides)] or sides


def _side(code: str, found: list[Sequence[int]], count: int) -> Floats:
    """Return a linear expression's multiples (k, count + 1) of each coefficient and of 1."""

    def unit_rows(indices: Sequence[int]) -> Floats:
        return np.equal.outer(indices, np.arange(count + 1)).astype(float)

    def value(node: ast.expr) -> Floats:
        match node:
            case ast.Name(id=name) if int(name[1:]) < len(found):
                return unit_rows(found[int(name[1:])])
            case ast.Constant(value=int(number) | float(number)):
                return unit_rows([count]) * float(number)
            case ast.UnaryOp(op=ast.USub() | ast.UAdd()):
                return value(node.operand) * (-1 if isinstance(node.op, ast.USub) else 1)
            case ast.BinOp():
                return _combined(value(node.left), node.op, value(node.right))
        raise ValueError(node)

    return value(ast.parse(code.strip(), mode="eval").body)


def _combined(left: Floats, operator: ast.operator, right: Floats) -> Floats:
    if isinstance(operator, ast.Add | ast.Sub):
        return left + right if isinstance(operator, ast.Add) else left - right
    if isinstance(operator, ast.Mult) and not left[:, :-1].any():
        left, right = right, left
    if right[:, :-1].any() or not isinstance(operator, ast.Mult | ast.Div):
        raise ValueError(operator)
    with np.errstate(all="ignore"):
        return left * right[:, -1:] if isinstance(operator, ast.Mult) else left / right[:, -1:]
