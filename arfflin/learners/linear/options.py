"""The options that several learners of equations declare alike."""

from typing import Any

from arfflin import option


def decimals_option() -> Any:
    """Declare Weka's -num-decimal-places."""
    text = "The number of decimal places in the printed model."
    return option("-num-decimal-places", text, default=4, minimum=0, maximum=340)
