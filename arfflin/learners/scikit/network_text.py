"""A network's weights in Weka's layout, which numbers the output nodes first."""

from collections.abc import Iterator, Sequence

from arfflin import Floats, full_precision
from arfflin.linear.statistics.equation_text import largest_terms


def network_text(
    layers: Sequence[tuple[Floats, Floats]], names: Sequence[str], labels: Sequence[str]
) -> str:
    """Return each node with its weights, and then the node of each class.

    `layers` has each layer's weights (inputs, nodes) and thresholds (nodes,), ending with the
    outputs. `names` are those of the inputs, and a numeric class has no `labels`.
    """
    *hidden, outputs = layers
    sources, first, lines = [f"Attrib {name}" for name in names], len(outputs[1]), list[str]()
    for layer in hidden:
        lines += _nodes("Sigmoid", first, *layer, sources)
        sources = [f"Node {first + index}" for index in range(len(layer[1]))]
        first += len(sources)
    lines[:0] = _nodes("Sigmoid" if labels else "Linear", 0, *outputs, sources)
    for number, label in enumerate(labels or [""]):
        lines += [f"Class {label}", "    Input", f"    Node {number}"]
    return "\n".join([*lines, ""])


def _nodes(
    kind: str, first: int, weights: Floats, thresholds: Floats, sources: list[str]
) -> Iterator[str]:
    """Yield the lines of one layer, whose nodes are numbered from `first`."""
    for number, (own, threshold) in enumerate(zip(weights.T, thresholds, strict=True), first):
        shown, remark = largest_terms(sources, own, copies=len(thresholds))
        yield f"{kind} Node {number}"
        yield "    Inputs    Weights"
        yield f"    Threshold    {full_precision(float(threshold))}"
        for index, source in shown.items():
            yield f"    {source}    {full_precision(float(own[index]))}"
        if remark:
            yield f"    {remark}"
