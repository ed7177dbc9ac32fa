"""R's grammar of expressions. Its trees are made of Python's nodes, but are never compiled."""

import ast
from functools import cache
from itertools import accumulate
from typing import Any, cast

from lark import Lark, Token, Transformer, v_args

MAX_BRACKETS = 50
"""The most brackets that may be open at once."""

# Each rule binds more tightly than the one before it. As in R, a `!` may stand wherever a value
# may, and takes all that follows up to the next `&` or `|`.
_GRAMMAR = r"""
?either: both | either "|" both -> either
?both: compared | both "&" compared -> both
?compared: sum | sum COMPARISON sum -> comparison
?sum: term | sum SIGN term -> operation
?term: nested | term TIMES nested -> operation
?nested: crossed | nested IN crossed -> operation
?crossed: signed | crossed COLON signed -> operation
?signed: power | SIGN signed -> sign | "!" compared -> negation
?power: atom | atom POWER signed -> operation
?atom: NAME -> name | NUMBER -> number | "(" either ")" | "{" either "}" -> braces
    | "(" either ("," either)+ ")" -> items | NAME "(" (argument ("," argument)*)? ")" -> call
?argument: either | NAME "=" either -> keyword

COMPARISON: /[<>=!]=|[<>]/
SIGN: "+" | "-"
TIMES: /\*(?!\*)|\//
IN: "%in%"
COLON: ":"
POWER: "**" | "^"
NAME: /_\w+/
NUMBER: /[\d.]+([eE][-+]?\d+)?/
%ignore / +/
"""

_NODES: dict[str, Any] = {
    "+": ast.Add, "-": ast.Sub, "*": ast.Mult, "/": ast.Div, "**": ast.Pow, "^": ast.Pow,
    ":": ast.Mod, "%in%": ast.MatMult, "&": ast.And, "|": ast.Or,
    "<": ast.Lt, "<=": ast.LtE, ">": ast.Gt, ">=": ast.GtE, "==": ast.Eq, "!=": ast.NotEq,
}  # fmt: skip
SIGNS = {node: sign for sign, node in _NODES.items()} | {ast.UAdd: "+", ast.USub: "-", ast.Not: "!"}
"""R's sign for each type of operator in a tree."""
_PRINTED = {
    " ** ": "^", " / ": "/", " % ": ":", " @ ": " %in% ", " and ": " & ", " or ": " | ", "not ": "!"
}  # fmt: skip


def tree(code: str) -> ast.expr:
    """Return the tree of one side of a formula, whose names are aliases."""
    if max(accumulate((sign in "({") - (sign in ")}") for sign in code)) > MAX_BRACKETS:
        raise ValueError("the brackets are too deep")
    return cast(ast.expr, _parser().parse(code))


def printed(node: ast.AST) -> str:
    """Return a tree as code with R's signs."""
    code = ast.unparse(node)
    for python, r in _PRINTED.items():
        code = code.replace(python, r)
    return code


def is_deeper(node: ast.AST, depth: int) -> bool:
    """Tell whether a tree has more levels than `depth`, without recursion."""
    level = [node]
    while level and depth:
        level, depth = [child for n in level for child in ast.iter_child_nodes(n)], depth - 1
    return bool(level)


@v_args(inline=True)
class _Builder(Transformer[Token, ast.AST]):
    """Each method is called with the parts of the grammar's rule of that name."""

    def either(self, left: ast.expr, right: ast.expr) -> ast.expr:
        return self._joined(left, ast.Or(), right)

    def both(self, left: ast.expr, right: ast.expr) -> ast.expr:
        return self._joined(left, ast.And(), right)

    def _joined(self, left: ast.expr, operator: ast.boolop, right: ast.expr) -> ast.expr:
        """A run of one operator is one node, which is printed without brackets."""
        if isinstance(left, ast.BoolOp) and type(left.op) is type(operator):
            return ast.BoolOp(operator, [*left.values, right])
        return ast.BoolOp(operator, [left, right])

    def comparison(self, left: ast.expr, sign: str, right: ast.expr) -> ast.expr:
        return ast.Compare(left, [_NODES[sign]()], [right])

    def operation(self, left: ast.expr, sign: str, right: ast.expr) -> ast.expr:
        return ast.BinOp(left, _NODES[sign](), right)

    def sign(self, sign: str, operand: ast.expr) -> ast.expr:
        return ast.UnaryOp(ast.USub() if sign == "-" else ast.UAdd(), operand)

    def negation(self, operand: ast.expr) -> ast.expr:
        return ast.UnaryOp(ast.Not(), operand)

    def name(self, alias: str) -> ast.expr:
        return ast.Name(str(alias))

    def number(self, text: str) -> ast.expr:
        return ast.Constant(int(text) if text.isdigit() else float(text))

    def braces(self, inner: ast.expr) -> ast.expr:
        return self.call("I", inner)

    def items(self, *items: ast.expr) -> ast.expr:
        return ast.Tuple(list(items))

    def keyword(self, alias: str, value: ast.expr) -> ast.keyword:
        return ast.keyword(str(alias), value)

    def call(self, alias: str, *arguments: ast.expr | ast.keyword) -> ast.expr:
        named = [argument for argument in arguments if isinstance(argument, ast.keyword)]
        return ast.Call(self.name(alias), [a for a in arguments if isinstance(a, ast.expr)], named)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", start="either", transformer=_Builder())
