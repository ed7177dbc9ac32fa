"""The flags that the commands take for themselves, and those of Weka that are not options."""

HARMLESS_FLAGS = {
    "-batch-size": 1,
    "-num-decimal-places": 1,
    "-do-not-check-capabilities": 0,
    "-output-debug-info": 0,
    "-force-batch-training": 0,
    "-no-predictions": 0,
    "-minimal": 0,
    "-use-qr": 0,
}
"""Weka's flags that cannot change a result, with how many values each takes."""

UNSUPPORTED_FLAGS = {
    "-m": "cost matrices",
    "-r": "margin distributions",
    "-toggle": "switching metrics on and off",
    "-unset-class-temporarily": "filtering the class; use -c none",
    "-xml": "options in XML",
    "-continue-iterating": "iterative classifiers",
    "-clean-up": "iterative classifiers",
    "-output-models-for-training-splits": "printing each fold's model",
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
    -g --graph
    --stream --scheduler --measure --resampling --repeats --per-fold --importance
    --diagnostics --html --plots -threshold-file --threshold-file -threshold-label --threshold-label
    """.split()
)
"""The flags of `arfflin run`, which no learner may take."""


FILTER_FLAGS = READING_FLAGS | frozenset(
    """
    -i --input -o --output -c --class --target -b --batch -r --second-input -s --second-output
    -decimal --decimal-places --to --output-format --sparse --dense --portable --weights
    """.split()
)
"""The flags of `arfflin filter`, which no filter may take."""
