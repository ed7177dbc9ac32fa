"""The pane of the Classify tab in which a slider moves the threshold of one class."""

from collections.abc import Mapping
from typing import Any

from arfflin.common.options import Options, option
from arfflin.evaluation.curves import ThresholdCurve
from arfflin.explorer import views
from arfflin.explorer.forms import Form
from arfflin.explorer.sitting import Sitting, View
from arfflin.report.thresholds import cheapest_threshold, threshold_figures


class Choice(Options):
    """What the pane's controls set."""

    label: str = option("", "The class.", default="")
    threshold: float = option("", "The least probability.", default=0.5, minimum=0, maximum=1)
    false_positive: float = option("", "The cost of a false alarm.", default=1, minimum=0)
    false_negative: float = option("", "The cost of a miss.", default=1, minimum=0)


class Thresholds:
    """The controls' `form`, and the pictures that follow it."""

    def __init__(self, sitting: Sitting) -> None:
        self.form = Form(Choice)
        self._pictures = View(sitting, "Drawing the curves", views.thresholds)

    def _chosen(
        self, curves: Mapping[str, ThresholdCurve]
    ) -> tuple[str, float, tuple[float, float]]:
        choice = Choice() if self.form.state[1] else self.form.build()
        label = choice.label if choice.label in curves else next(iter(curves))
        return label, choice.threshold, (choice.false_positive, choice.false_negative)

    def shown(self, curves: Mapping[str, ThresholdCurve]) -> dict[str, Any]:
        """Return the label, the figures and the pictures for some result's `curves`."""
        label, threshold, costs = self._chosen(curves)
        curve = curves[label]
        return {
            "label": label,
            "figures": threshold_figures(curve, threshold, costs),
            "cheapest": cheapest_threshold(curve, costs),
            "pictures": self._pictures.of(curve, threshold, key=(id(curves), label, threshold)),
        }
