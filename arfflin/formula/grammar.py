"""R's operators between terms. What stands inside a call is left to Python's parser."""

import ast
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import cast

from lark import Lark, Token, Transformer, v_args

MAX_CALL_LENGTH = 500
"""The most characters in one call, once its names are aliases. That bounds its depth."""
MAX_DEPTH = 50
"""The most brackets that may be open at once."""

# Each rule binds more tightly than the one before it.
_GRAMMAR = r"""
?sum: term | SIGNS term -> signed | sum SIGNS term -> added
?term: nested | term TIMES nested -> operation
?nested: crossed | nested IN crossed -> operation
?crossed: power | crossed COLON power -> operation
?power: atom | atom POWER power -> operation
?atom: "(" sum ")" | WORD -> leaf | FUNCTION "(" code ")" -> call | "{(" code ")}" -> call
!code: | code CODE | code "(" code ")"

SIGNS: /[-+][-+ ]*/
TIMES: /\*(?!\*)|\//
IN: "%in%"
COLON: ":"
POWER: "**"
FUNCTION.2: /_n\d+(?=\()/
WORD: /_\w+|[\d.]+([eE][-+]?\d+)?/
CODE: /[^(){}]+/
%ignore / +/
"""


@dataclass(frozen=True)
class Operation:
    """An operator between terms, such as `+` or `:`, with one operand or two."""

    symbol: str
    operands: tuple["Tree", ...]


Tree = Operation | ast.expr


def expression(code: str) -> ast.expr:
    """Return the tree of a name, a number, a call or arithmetic."""
    if len(code) > MAX_CALL_LENGTH:
        raise ValueError("the expression is too long")
    return ast.parse(code.strip(), mode="eval").body


def terms(code: str) -> Tree:
    """Return the tree of a formula's right side, with the intercept that it implies."""
    if max(accumulate((sign == "(") - (sign == ")") for sign in code)) > MAX_DEPTH:
        raise ValueError("the brackets are too deep")
    return cast(Tree, _parser().parse(f"1 + {code}"))


@v_args(inline=True)
class _Builder(Transformer[Token, Tree]):
    """Each method is called with the parts of the grammar's rule of that name."""

    def added(self, left: Tree, signs: str, right: Tree) -> Tree:
        signed = self.signed(signs, right)
        return Operation(signed.symbol, (left, *signed.operands))

    def signed(self, signs: str, term: Tree) -> Operation:
        """A run of signs counts as one, and adding 0 takes the intercept away."""
        is_zero = isinstance(term, ast.Constant) and term.value == 0
        symbol = "+-"[(signs.count("-") + is_zero) % 2]
        return Operation(symbol, (ast.Constant(1) if is_zero else term,))

    def operation(self, left: Tree, symbol: str, right: Tree) -> Tree:
        return Operation(symbol.strip("%"), (left, right))

    def leaf(self, word: str) -> Tree:
        return expression(word)

    def call(self, *parts: str) -> Tree:
        """Braces have no function before them."""
        return expression(f"{''.join(parts[:-1])}({parts[-1]})")

    def code(self, *parts: str) -> str:
        return "".join(parts)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", start="sum", transformer=_Builder())
