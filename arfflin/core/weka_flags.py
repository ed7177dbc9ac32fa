"""The flags that the commands take for themselves, and those of Weka that are not options."""

from collections.abc import Mapping, Sequence

HARMLESS_FLAGS = {
    "-batch-size": 1,
    "-num-decimal-places": 1,
    "-do-not-check-capabilities": 0,
    "-output-debug-info": 0,
    "-force-batch-training": 0,
    "-no-predictions": 0,
    "-minimal": 0,
    "-use-qr": 0,
    "-i": 0,  # Weka 3.6 needed it for the per-class table.
}
"""Weka's flags that cannot change a result, with how many values each takes."""


def without_harmless(words: Sequence[str], more: Mapping[str, int] = {}) -> list[str]:
    """Return `words` from the first that is neither harmless, nor in `more`, nor their value."""
    harmless, rest = {**HARMLESS_FLAGS, **more}, list(words)
    while rest and rest[0] in harmless:
        rest = rest[1 + harmless[rest[0]] :]
    return rest


UNSUPPORTED_FLAGS = {
    "-r": "margin distributions",
    "-unset-class-temporarily": "filtering the class inside a learner",
    "-xml": "options in XML",
    "-continue-iterating": "iterative classifiers",
    "-clean-up": "iterative classifiers",
}

READING_FLAGS = frozenset(
    """
    --encoding --ignore --nominal --numeric --string --date --date-format --date-order --no-header
    --header-line --delimiter --decimal --missing --not-missing --sheet --skip-lines
    --where --weight-column --group --time
    --keep-totals --input-format --plugin -h -help --help
    """.split()
)
"""The flags that both `arfflin run` and `arfflin filter` take for themselves."""


RUN_FLAGS = READING_FLAGS | frozenset(
    """
    -t --train -T --test --test-options -c --class --target -x --folds -s --seed -no-cv --no-cv
    -split-percentage --split -preserve-order --preserve-order -d --save -l --load --format
    -v --no-training-stats -o --no-model -do-not-output-per-class-statistics --no-per-class
    -k --entropy -p --predictions -distribution --distribution -classifications --classifications
    -g --graph -m --costs
    --stream --scheduler --measure --resampling --repeats --per-fold --importance
    -toggle --toggle -output-models-for-training-splits --fold-models
    --diagnostics --html --plots -threshold-file --threshold-file -threshold-label --threshold-label
    """.split()
)
"""The flags of `arfflin run`, which no learner may take."""


FILTER_FLAGS = READING_FLAGS | frozenset(
    """
    -i --input -o --output -c --class --target -b --batch -r --second-input -s --second-output
    -unset-class-temporarily --unset-class
    -decimal --decimal-places --to --output-format --sparse --dense --portable --weights
    """.split()
)
"""The flags of `arfflin filter`, which no filter may take."""
