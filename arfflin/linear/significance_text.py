"""A regression's coefficient table, as part of a model's text."""

import math
import textwrap

from arfflin.common.errors import counted
from arfflin.common.text import aligned, figure, p_value
from arfflin.linear.significance import Significance


def significance_text(tests: Significance) -> str:
    mark = "*" if tests.caveats else ""
    level = f"{100 * tests.confidence:g}%"
    error = "HC3 error" if tests.robust else "Std. error"
    rows = [["", "Estimate", error, "t", f"p{mark}", f"{level} from", "to"]]
    intercept = [("(intercept)", tests.intercept)] if tests.intercept else []
    for name, found in [*tests.coefficients.items(), *intercept]:
        cells = [figure(found.estimate), figure(found.standard_error), figure(found.t, 4)]
        rows.append([name, *cells, p_value(found.p), figure(found.lower), figure(found.upper)])
    freedom = f"{tests.model_freedom} and {tests.residual_freedom} degrees of freedom"
    f_test = f" on {freedom}, p{mark} {p_value(tests.f_p, '= ')}" if math.isfinite(tests.f) else ""
    about_zero = "" if tests.intercept else " (about 0, as there is no intercept)"
    lines = [
        aligned(rows),
        "",
        f"Residual deviation  {figure(tests.residual_deviation)} "
        f"on {counted(tests.residual_freedom, 'degree')} of freedom",
        f"R^2                 {figure(tests.r2, 4)}{about_zero}",
        f"Adjusted R^2        {figure(tests.adjusted_r2, 4)}",
        f"F                   {figure(tests.f)}{f_test}",
    ]
    return "\n".join([*lines, *("\n" + textwrap.fill(text, 88) for text in remarks(tests))])


def remarks(tests: Significance) -> list[str]:
    found = []
    if tests.undefined_because:
        which = "Some" if math.isfinite(tests.f) else "The"
        found.append(f"{which} tests are undefined because {tests.undefined_because}.")
    if tests.caveats:
        reasons = "; ".join(tests.caveats)
        found.append(f"* Errors, p-values and intervals are approximate, not exact: {reasons}.")
    return found
