"""A formula's terms for the columns of some data, by the rules of R."""

import ast
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce

from arfflin.common.errors import DataError, quote
from arfflin.data.attribute import Attribute
from arfflin.data.dataset import Dataset
from arfflin.formula.calls import MAX_DEPTH, VariableReader
from arfflin.formula.class_condition import ClassCondition
from arfflin.formula.expressions import Expression
from arfflin.formula.grammar import SIGNS, is_deeper
from arfflin.formula.labels import Cut
from arfflin.formula.syntax import DOT, Formula, parse
from arfflin.formula.variables import Condition, Factor, Offset, Variable

MAX_PRODUCTS = 8_000
"""The most interactions, and the most columns, that a formula may add."""
MAX_PAIRS = 50 * MAX_PRODUCTS
"""The most pairs of terms that one operator may multiply, many of which may give the same."""

Product = tuple[int, ...]
"""The sorted indices of the variables that are multiplied."""
Terms = dict[Product, None]
"""A set of terms that keeps their order."""


@dataclass(frozen=True)
class Plan:
    """What a formula asks for, before anything is learned from rows.

    Attributes:
        text: The formula.
        response: The class, or a function of it.
        variables: The variables, in the order in which the formula first has them.
        terms: The terms without the intercept: main effects, then pairs, and so on.
        has_intercept: Whether the formula keeps the intercept.
        named: The indices of the columns that the formula names, rather than reaches by `.`.
        offset: The sum of the `offset()` terms, whose coefficient is 1, or None if there is none.
    """

    text: str
    response: Expression
    variables: tuple[Variable, ...]
    terms: tuple[Product, ...]
    has_intercept: bool
    named: frozenset[int]
    offset: Expression | None = None

    @cached_property
    def used(self) -> frozenset[int]:
        """The indices of the columns that the terms and the offset are computed from."""
        used = frozenset(i for variable in self.variables for i in variable.source.indices)
        return used.union(self.offset.indices if self.offset else ())

    @property
    def learns_values(self) -> bool:
        """Whether any part of it depends on the numbers in the training rows."""
        return any(p.learns_values for p in (self.response, self.offset, *self.variables) if p)


def class_named_by(text: str, data: Dataset) -> int | None:
    """Return the index of the column on the left of a formula, or None if it is one-sided."""
    response = _response(VariableReader(parse(text), data.attributes, data.source))
    return None if response is None else response.indices[0]


def names_factor_class(text: str, data: Dataset) -> bool:
    """Tell whether the left side of a formula is a factor, such as `factor(y)`."""
    reader = VariableReader(parse(text), data.attributes, data.source)
    return isinstance(reader.formula.left, ast.Call) and isinstance(_left(reader), Factor)


def class_condition(text: str, data: Dataset) -> ClassCondition | None:
    """Return the condition on the left of a formula, if it has one."""
    if (index := class_named_by(text, data)) is None:
        return None
    original = data.attributes[index].as_read
    left = _left(VariableReader(parse(text), [original], data.source))
    if not (left and left.source.is_condition):
        return None
    return ClassCondition(original=original, test=left.source)


def _left(reader: VariableReader) -> Variable | None:
    """Return the left side, which speaks of the class as it was before any condition."""
    formula = reader.formula
    if formula.left is None or getattr(formula.left, "id", None) == DOT:
        return None
    attributes = [attribute.as_read for attribute in reader.attributes]
    return VariableReader(formula, attributes, reader.source).variable(formula.left)


def _response(reader: VariableReader) -> Expression | None:
    if (variable := _left(reader)) is None:
        return None
    formula = reader.formula
    source, attribute = variable.source, reader.attributes[variable.source.indices[0]]
    if source.is_condition:
        if len(set(source.indices)) > 1 or source.learns_values:
            raise formula.error("a condition on the left side compares one column with constants")
        return reader.column(source.indices[0]).source  # Screening derives the class in its place.
    if isinstance(source, Cut):
        raise formula.error(f"the class cannot be cut; compare it, as in I({attribute.name} > 0)")
    if isinstance(variable, Factor):
        if variable.reference is not None:
            raise formula.error("a reference label is for the right side")
    elif len(source.indices) > 1:
        raise formula.error("the left side must have one column in it, once: the class")
    elif type(variable) is not Variable or not source.is_invertible:
        raise formula.error(
            f"{variable.name} cannot be undone to predict {quote(attribute.name)}; the left side "
            "may have log, log1p, log2, log10, sqrt, scale and arithmetic with numbers"
        )
    return source if source.is_column else source.changed(text=variable.name)


def plan_for(text: str, data: Dataset) -> Plan:
    """Return the plan of the formula `text` for the attributes and the class of `data`."""
    return _plan(text, data.attributes, tuple(data.used_places), data.class_index, data.source)


@lru_cache(maxsize=16)  # Each fold asks several times.
def _plan(
    text: str, attributes: tuple[Attribute, ...], others: tuple[int, ...], target: int, source: str
) -> Plan:
    reader = VariableReader(parse(text), attributes, source)
    response = _response(reader) or reader.column(target).source
    if response.indices != [target]:
        raise class_conflict_error(reader.names[response.indices[0]], reader.names[target], source)
    algebra = _Algebra(reader, others)
    terms = algebra.expand(reader.formula.right)
    # As in R, an offset counts wherever it stands, and no term that has it is a predictor.
    offsets = {i: v.source for i, v in enumerate(algebra.variables) if isinstance(v, Offset)}
    terms = {term: None for term in terms if offsets.keys().isdisjoint(term)}
    if not (terms or algebra.has_intercept):
        raise reader.formula.error("no term is left, not even the intercept")
    kept = {old: new for new, old in enumerate(sorted(set(itertools.chain(*terms))))}
    variables = [algebra.variables[old] for old in kept]
    if any(target in each.indices for each in (*(v.source for v in variables), *offsets.values())):
        cause = f"the class {quote(reader.names[target])} is also on the right side"
        raise reader.formula.error(f"{cause}, where it would give the answer away; take it out")
    for name in (v.name for v in variables if attributes[v.source.indices[0]].children):
        cause = f"a formula cannot use a relational attribute; take it out with - {quote(name)}"
        raise DataError(cause, source, attribute=name)
    return Plan(
        text,
        response,
        _with_distinct_names(variables),
        tuple(tuple(kept[old] for old in term) for term in sorted(terms, key=len)),
        algebra.has_intercept,
        frozenset(algebra.named),
        reduce(_sum, offsets.values()) if offsets else None,
    )


def _sum(left: Expression, right: Expression) -> Expression:
    return Expression.of("+", f"{left.text} + {right.text}", left, right)


def class_conflict_error(named: str, chosen: str, source: str) -> DataError:
    """Return the error for a formula whose left side is not the class that was chosen."""
    cause = f"the formula predicts {quote(named)}, but the class is {quote(chosen)}"
    return DataError(f"{cause}; name the same column, or choose it in one place only", source)


def _with_distinct_names(variables: list[Variable]) -> tuple[Variable, ...]:
    """A factor goes by its column's name, unless that column is there as a number too."""
    numbers = {variable.name for variable in variables if not isinstance(variable, Factor)}
    return tuple(
        v.changed(name=f"factor({v.name})") if isinstance(v, Factor) and v.name in numbers else v
        for v in variables
    )


class _Algebra:
    """Expands the operators of a formula, and refuses early what would grow without bounds."""

    def __init__(self, reader: VariableReader, others: Sequence[int]) -> None:
        self.reader, self.others = reader, others
        self.formula: Formula = reader.formula
        self.variables: list[Variable] = []
        self.named: set[int] = set()
        self.has_intercept = True
        self._indices: dict[tuple[type, str, bool], int] = {}

    def expand(self, tree: ast.expr, is_added: bool = True) -> Terms:
        """Return the terms of `tree`, which `is_added` if an even number of `-` applies to it."""
        spine: list[tuple[ast.BinOp | ast.UnaryOp, bool]] = []
        # A long sum is as deep as it is long.
        while isinstance(tree, ast.BinOp | ast.UnaryOp) and not isinstance(tree.op, ast.Not):
            spine.append((tree, is_added))
            is_added ^= isinstance(tree.op, ast.USub)
            tree = tree.left if isinstance(tree, ast.BinOp) else tree.operand
        terms = self._leaf(tree, is_added)
        for operation, is_added in reversed(spine):
            if isinstance(operation, ast.BinOp):
                terms = self._apply(operation, terms, is_added)
            elif isinstance(operation.op, ast.USub):
                terms = {}
        return terms

    def _leaf(self, node: ast.expr, is_added: bool) -> Terms:
        if isinstance(node, ast.Constant):
            if node.value not in (0, 1):
                raise self.formula.error(f"the number {node.value!r} is no term; calculate in I()")
            # In R a 0 or 1 is no term. Wherever it stands, the last one decides on the intercept.
            self.has_intercept = bool(node.value) == is_added
            return {}
        if _is_ambiguous(node):
            cause = "a | or a comparison would join the terms around it into one condition"
            raise self.formula.error(f"{cause}; put the condition in I(), or a group after --group")
        if isinstance(node, ast.Name) and node.id == DOT:
            return dict.fromkeys(self._term(self.reader.column(index)) for index in self.others)
        variable = self.reader.variable(node)
        self.named.update(variable.source.indices)
        return {self._term(variable): None}

    def _term(self, variable: Variable) -> Product:
        key = type(variable), variable.name, variable.source.is_column
        index = self._indices.setdefault(key, len(self.variables))
        if index == len(self.variables):
            self.variables.append(variable)
        elif isinstance(variable, Factor) and variable.reference is not None:
            # The reference holds wherever the formula has that column, also through the dot.
            if getattr(self.variables[index], "reference", None) not in (None, variable.reference):
                raise self.formula.error(f"{quote(variable.name)} has two reference labels")
            self.variables[index] = variable
        return (index,)

    def _apply(self, operation: ast.BinOp, left: Terms, is_added: bool) -> Terms:
        symbol = SIGNS[type(operation.op)]
        if symbol == "^":
            return self._power(left, operation.left, operation.right)
        right = self.expand(operation.right, is_added != (symbol == "-"))
        if symbol in "*/" and right and not left:
            # R drops the right side too, so that 1/x is no term at all.
            raise self.formula.error(f"a {symbol} has no term before it; calculate in I()")
        if symbol == "+":
            left.update(right)
            return self._bounded(left) if any(len(term) > 1 for term in right) else left
        if symbol == "-":
            return {term: None for term in left if term not in right}
        if symbol == "*":
            return left | right | self._product(left, right)
        if symbol == "/":
            return left | self._product([_joined(left)], right)
        return self._product(left, [_joined(right)] if symbol == "%in%" else right)

    def _power(self, base: Terms, tree: ast.expr, exponent: ast.expr) -> Terms:
        power = exponent.value if isinstance(exponent, ast.Constant) else None
        if not isinstance(power, int) or power < 1:
            raise self.formula.error("a whole number must follow ^; calculate powers in I()")
        if isinstance(tree, ast.Name | ast.Call) and ast.unparse(tree) != DOT and power > 1:
            # R takes x^2 for x, which is never what was meant.
            name = self.reader.text(tree)
            cause = f"{name}^{power} crosses {name} with itself, which changes nothing"
            raise self.formula.error(f"{cause}; write I({name}^{power}) or poly({name}, {power})")
        terms = base
        for _ in range(min(power, len(base)) - 1):
            terms = self._product(base, terms)
        return terms

    def _product(self, left: Terms | list[Product], right: Terms | list[Product]) -> Terms:
        if len(left) * len(right) > MAX_PAIRS:
            raise self._too_many()
        return self._bounded(dict.fromkeys(map(_joined, itertools.product(left, right))))

    def _bounded(self, terms: Terms) -> Terms:
        if len(terms) > MAX_PRODUCTS and sum(len(term) > 1 for term in terms) > MAX_PRODUCTS:
            raise self._too_many()
        return terms

    def _too_many(self) -> Exception:
        cause = f"there would be over {MAX_PRODUCTS:,} interactions"
        return self.formula.error(f"{cause}; cross fewer columns, or lower the power")


def _is_ambiguous(node: ast.expr) -> bool:
    """Tell whether a term is a condition outside `I()` that may have been meant as several."""
    match node:
        case ast.BoolOp(op=ast.Or()) | ast.BinOp(op=ast.Add() | ast.Sub() | ast.Mult() | ast.Mod()):
            return True
        case ast.BoolOp() | ast.Compare() | ast.UnaryOp():
            parts = (part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr))
            return is_deeper(node, MAX_DEPTH) or any(map(_is_ambiguous, parts))
    return False


def _joined(terms: Iterable[Product]) -> Product:
    return tuple(sorted(set(itertools.chain(*terms))))


def full_codings(plan: Plan, has_intercept: bool) -> list[tuple[bool, ...]]:
    """Return, for each variable of each term, whether all of its columns are needed.

    A factor goes without its reference label if the rest of the term is in the model already,
    either as an earlier term or crossed with other factors.
    """
    is_factor = [isinstance(variable, Factor | Condition) for variable in plan.variables]
    earlier: dict[Product, list[set[int]]] = {(): [set()]} if has_intercept else {}
    if not any(is_factor):
        return [(True,) * len(term) for term in plan.terms]
    codings = []
    for term in plan.terms:
        factors = {index for index in term if is_factor[index]}
        peers = earlier.setdefault(tuple(index for index in term if index not in factors), [])
        margins = [factors - {index} if index in factors else None for index in term]
        codings.append(tuple(m is None or not any(m <= peer for peer in peers) for m in margins))
        peers.append(factors)
    return codings
