"""The diagnostics as text."""

import textwrap
from typing import TYPE_CHECKING

from arfflin.common.text import format_statistic, format_table
from arfflin.linear.significance_text import significance_text

if TYPE_CHECKING:
    from arfflin.diagnostics.diagnose import Diagnostics


def diagnostics_text(found: "Diagnostics") -> str:
    parts = ["=== Diagnostics ==="]
    if not found.fit.view.shows_significance:
        parts.append(significance_text(found.inference))
    for reading in found.readings:
        words = textwrap.fill(reading.words, 88, initial_indent="  ", subsequent_indent="  ")
        parts.append(f"{reading.name}: {reading.value}\n{words}")
    if found.vif:
        rows = [[name, format_statistic(factor, 4)] for name, factor in found.vif.items()]
        parts.append(format_table([["Variance inflation", "VIF"], *rows]))
    if found.influential:
        parts.append("Most influential rows\n" + format_table(influence_table(found), left=()))
    return "\n\n".join(parts) + "\n"


def influence_table(found: "Diagnostics") -> list[list[str]]:
    rows = [
        [
            str(r.row),
            *(
                format_statistic(x, 4)
                for x in (r.leverage, r.studentised_residual, r.cooks_distance)
            ),
        ]
        for r in found.influential
    ]
    return [["Row", "Leverage", "Studentised residual", "Cook's distance"], *rows]
