"""Compare random formulas with R's `terms` and `lm`, which need Rscript on the path.

    python scripts/formulas_against_r.py COUNT [SEED]    print each difference, and the counts
    python scripts/formulas_against_r.py --record        write the answers that the tests compare

The comparison itself is in tests/formula/test_against_r.py.
"""

import json
import random
import runpy
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

TESTS = Path(__file__).resolve().parents[1] / "tests"
ROWS, ANSWERS = TESTS / "recorded/formula-rows.csv", TESTS / "recorded/formula-answers.jsonl"
RECORDED = 300

# In the rows, m and h have empty cells, and k has a few whole numbers.
COLUMNS = "a b c m f g h".split()
NUMBERS = "a b c m k".split()
CALLS = """
log({x}) | sqrt({x}) | scale({x}) | I({x}^2) | I(-{x}^2 + {z}/3) | I(2^-{x}) | sin(2 * pi * {x}/7)
| cos({x}) | pmin({x}, 5) | pmax({x}, {z}, 3) | poly(a, 2) | bs(b, df = 4) | factor(k)
| ns({x}, df = 2) | ns({x}, 3) | ns({x}, knots = c(3, 4.5))
| ns({x}, 3, Boundary.knots = c(2.5, 5.5))
| cut({x}, 3) | cut({x}, 2, right = FALSE) | cut({x}, c(-Inf, 3, Inf)) | cut({x}, c(2, 4, Inf))
| cut({x}, breaks = c(1, 3, 6), include.lowest = TRUE) | cut({x}, seq(0, 12, by = 4))
| cut(k, c(1, 3, 6), right = FALSE, include.lowest = TRUE) | cut({x}, 2, labels = c("lo", "hi"))
| I({test}) | I({test}) | I({test}) | I(({test}) * {z}) | factor({test}) | ({x} > 4)
""".replace("\n", " ").split("|")
TESTS_OF_ROWS = [
    "{x} > 4", "{x} <= {z} + 1", "k == 2", "k != 3", "k %in% c(1, 4)", "k %in% 2:4", 'f == "q"',
    'h != "v"', '"t" == g', 'f %in% c("p", "r")', 'h %in% c("u", "w")', "({x} > 3) == TRUE",
]  # fmt: skip

R_PROGRAM = r"""
library(splines)
files <- commandArgs(TRUE)
rows <- read.csv(files[1], na.strings = "")
texts <- function(x) paste0("[", paste(encodeString(x, quote = '"'), collapse = ","), "]")
numbers <- function(x) paste0("[", paste(sprintf("%.10g", x), collapse = ","), "]")
reversed <- function(x) if (is.numeric(x)) x else factor(x, rev(levels(factor(x))))
answer <- function(text) {
  # Left to itself, lm would also drop the rows that lack a variable which no term has.
  all <- model.frame(as.formula(text), rows, na.action = na.pass)
  members <- attr(terms(all), "factors")
  used <- c(1, attr(terms(all), "offset"), if (length(members)) which(rowSums(members) > 0))
  is_complete <- complete.cases(all[used])
  fit <- lm(as.formula(text), rows, is_complete, na.action = na.pass)
  frame <- fit$model
  frame[] <- lapply(frame, reversed)
  other <- lm.fit(model.matrix(fit$terms, frame), rows[rownames(frame), "y"])
  is_stable <- isTRUE(all.equal(unname(other$fitted.values), unname(fitted(fit))))
  shown <- head(if (fit$rank == length(coef(fit))) coef(fit), 6)
  sprintf(
    paste0('"terms":%s,"intercept":%d,"rank":%d,"rows":%s,"fitted":%s,"squares":%.10g,',
           '"names":%s,"estimates":%s,"stable":%s'),
    texts(labels(fit$terms)), attr(fit$terms, "intercept"), fit$rank,
    numbers(head(as.integer(rownames(frame)) - 1, 4)), numbers(head(fitted(fit), 4)),
    deviance(fit), texts(as.character(names(shown))), numbers(shown), tolower(is_stable))
}
for (text in readLines(files[2])) {
  found <- tryCatch(answer(text), error = function(e) paste0('"error":', texts(e$message)))
  cat('{"formula":', encodeString(text, quote = '"'), ",", found, "}\n", sep = "")
}
"""


def filled(rng: random.Random, template: str) -> str:
    """Return `template` with two columns of numbers, and a condition where it wants one."""
    x, z = rng.sample(NUMBERS, 2)
    return template.strip().format(x=x, z=z, test=condition(rng) if "{test}" in template else "")


def condition(rng: random.Random) -> str:
    """Return a comparison, or several that are joined by logical operators."""
    if rng.random() < 0.6:
        return filled(rng, rng.choice(TESTS_OF_ROWS))
    form = rng.choice(["{} & {}", "{} | {}", "!{}", "!({})", "({}) & {}"])
    return form.format(condition(rng), condition(rng))


def right_side(rng: random.Random, variables: list[str], depth: int) -> str:
    """Return terms of `variables`, with at most `depth` levels of operators."""
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(["0", "1", "-1"] if rng.random() < 0.1 else variables)
    left, right = (right_side(rng, variables, depth - 1) for _ in range(2))
    text = f"{left} {rng.choice('+ + + + + - * * : : / %in%'.split())} {right}"
    if rng.random() < 0.08:
        return f"({left} + {right})^{rng.choice([2, 3])}"
    return f"({text})" if rng.random() < 0.4 else text


def formula(rng: random.Random) -> str:
    """Return a formula of a few variables, which therefore recur in its terms."""
    calls = [filled(rng, rng.choice(CALLS)) for _ in range(rng.randint(0, 3))]
    variables = calls + rng.sample(COLUMNS, 4 - len(calls))
    return (
        f"y ~ {'. - k + ' * (rng.random() < 0.04)}{right_side(rng, variables, rng.randint(1, 3))}"
    )


def answers_of_r(count: int, seed: int) -> list[str]:
    """Return R's answer to each of `count` formulas, as a line of JSON."""
    rng = random.Random(seed)
    with tempfile.TemporaryDirectory() as folder:
        program, formulas = Path(folder, "answer.R"), Path(folder, "formulas.txt")
        program.write_text(R_PROGRAM)
        formulas.write_text("".join(f"{formula(rng)}\n" for _ in range(count)))
        command: list[Any] = ["Rscript", program, ROWS, formulas]
        return subprocess.run(
            command, capture_output=True, text=True, check=True
        ).stdout.splitlines()


def main(words: list[str]) -> None:
    """Record or compare, as the command line's `words` say."""
    if words == ["--record"]:
        ANSWERS.write_text("".join(f"{line}\n" for line in answers_of_r(RECORDED, 0)))
        return
    compare = runpy.run_path(str(TESTS / "formula/test_against_r.py"))["compare"]
    counts: Counter[str] = Counter()
    for answer in map(json.loads, answers_of_r(int(words[0]), int(words[1]) if words[1:] else 1)):
        try:
            counts[compare(answer)] += 1
        except Exception as error:
            counts["DIFFERENT"] += 1
            print(answer["formula"], "\n   ", " ".join(repr(error).split())[:300])
    print(*(f"{count:6} {outcome}" for outcome, count in counts.most_common()), sep="\n")
    sys.exit(counts["DIFFERENT"] > 0)


if __name__ == "__main__":
    main(sys.argv[1:] or ["1000"])
