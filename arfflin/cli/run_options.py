"""The flags of `arfflin run` that do not belong to a learner."""

from typing import TYPE_CHECKING, Literal

from arfflin.common.errors import UsageError
from arfflin.common.input_files import InputFile
from arfflin.common.options import Options, option
from arfflin.report.text import Contents
from arfflin.report.toggles import parse_toggles

if TYPE_CHECKING:
    from arfflin.report.predictions import Listing


class TestOptions(Options):
    """What to fit, and how to test it:"""

    train: InputFile | None = option("-t", "The training file.", default=None, metavar="FILE")
    test: InputFile | None = option("-T", "Test on this file.", default=None, metavar="FILE")
    test_options: str = option(
        "",
        'Reading flags that apply only to the test file, as in "--skip-lines 4".',
        default="",
        metavar="FLAGS",
    )
    target: str | None = option(
        "-c --class",
        "The class column: a name, a number from 1, first or last. Default: last.",
        default=None,
        metavar="COLUMN",
    )
    folds: int | None = option(
        "-x", "The number of cross-validation folds. Default: 10.", default=None
    )
    seed: int = option("-s", "The random seed for shuffling the rows.", default=1)
    cv: bool = option("-no-cv", "Do not cross-validate.", default=True)
    split: float | None = option(
        "-split-percentage",
        "Train on this percentage of the rows, and test on the rest.",
        default=None,
    )
    preserve_order: bool = option(
        "-preserve-order", "Make the percentage split without shuffling the rows.", default=False
    )
    resampling: str | None = option(
        "",
        "Test with this resampling method and its options. `arfflin resamplings` lists them.",
        default=None,
        metavar='"NAME OPTIONS"',
    )
    repeats: int = option(
        "",
        "Repeat the resampling this many times with consecutive seeds, and pool the predictions.",
        default=1,
        minimum=1,
    )
    importance: bool = option(
        "", "Add each attribute's permutation importance on held-out rows.", default=False
    )
    measure: tuple[str, ...] = option(
        "",
        "Also report this measure, from `arfflin measures`. Repeat the flag for more.",
        default=(),
        metavar="NAME",
    )
    costs: str | None = option(
        "-m",
        'Report the cost of the errors under this cost matrix: a file, or text such as "[0 1; 5 '
        '0]".',
        default=None,
        metavar="FILE",
    )
    save: str | None = option("-d", "Save the model in this file.", default=None, metavar="FILE")
    load: InputFile | None = option(
        "-l",
        "Load this saved model, and test it on the file after -T.",
        default=None,
        metavar="FILE",
    )

    def validate(self) -> None:
        """Refuse training flags together with -l, and a model file of "-"."""
        if self.load and (
            self.test is None or self.train or self.split or self.folds or self.resampling
        ):
            raise UsageError("-l tests a saved model; give -T, and no -t, -x or -split-percentage")
        if self.load and self.repeats > 1:
            raise UsageError("-l tests a saved model once; leave out --repeats")
        if self.save == "-":
            raise UsageError("-d needs the name of a file, as the report goes to standard output")


class OutputOptions(Options):
    """What to print:"""

    format: Literal["text", "json"] = option("", "The output format of the report.", default="text")
    model: bool = option("-o", "Do not print the model.", default=True)
    training_stats: bool = option(
        "-v", "Do not print the error on the training data.", default=True
    )
    per_class: bool = option(
        "-do-not-output-per-class-statistics",
        "Do not print the table of accuracy by class.",
        default=True,
    )
    entropy: bool = option("-k", "Add information-theoretic measures.", default=False)
    per_fold: bool = option(
        "", "Print each fold's measures, and how much they vary between folds.", default=False
    )
    graph: bool = option(
        "-g",
        "Print only the model's graph: a tree in Graphviz's dot language, or a Bayesian network in"
        " XML BIF.",
        default=False,
    )
    fold_models: bool = option(
        "-output-models-for-training-splits", "Print the model of each fold.", default=False
    )
    toggle: str = option(
        "-toggle", 'Switch measures off or on, as in "Kappa,Coverage".', default="", metavar="NAMES"
    )
    predictions: str | None = option(
        "-p",
        "Print the predictions instead of the report, with these attributes (0 for none).",
        default=None,
        metavar="COLUMNS",
    )
    distribution: bool = option(
        "-distribution", "With -p, print the probability of every class.", default=False
    )
    classifications: str | None = option(
        "-classifications",
        "Print the predictions instead of the report, as PlainText, CSV, HTML or XML. Options may "
        'follow, as in "CSV -file out.csv".',
        default=None,
        metavar="OUTPUT",
    )

    diagnostics: bool = option("", "Test a linear regression's assumptions.", default=False)
    html: str | None = option(
        "", "Write an HTML report with plots to this file.", default=None, metavar="FILE"
    )
    plots: str | None = option(
        "", "Write the plots as image files in this folder.", default=None, metavar="FOLDER"
    )
    threshold_file: str | None = option(
        "-threshold-file",
        "Write the ROC curve data of one class to this file.",
        default=None,
        metavar="FILE",
    )
    threshold_label: str | None = option(
        "-threshold-label",
        "The class label whose curve -threshold-file writes. Default: the positive one.",
        default=None,
        metavar="LABEL",
    )

    def validate(self) -> None:
        """Refuse output flags that contradict each other or lack their partner."""
        if "-" in (self.html, self.threshold_file):
            raise UsageError("the report goes to standard output; give the name of a file, not -")
        if self.threshold_label is not None and self.threshold_file is None:
            raise UsageError("-threshold-label needs -threshold-file")
        if self.diagnostics and self.format == "text" and self.listing:
            raise UsageError(
                "a list of predictions replaces the report, so it has no --diagnostics"
            )
        if self.graph and (self.format == "json" or self.diagnostics or self.listing):
            raise UsageError("-g prints only the graph; leave out -p, --format and --diagnostics")
        if self.distribution and self.predictions is None and self.classifications is None:
            raise UsageError("-distribution needs -p; add -p 0")
        parse_toggles(self.toggle)

    @property
    def needs_only_model(self) -> bool:
        """Whether nothing that is printed or written would show a cross-validation."""
        return self.graph and not (self.html or self.plots or self.threshold_file)

    @property
    def needs_rows(self) -> str:
        """The first given flag that needs all the rows in memory, or "" if there is none."""
        flags = {
            "--diagnostics": self.diagnostics,
            "--html": self.html,
            "--plots": self.plots,
            "-output-models-for-training-splits": self.fold_models,
            "-p with attributes": self.listed_columns,
        }
        return next((flag for flag, is_given in flags.items() if is_given), "")

    @property
    def listed_columns(self) -> str:
        """The columns to list beside each prediction, or an empty text if there are none."""
        listing = self.listing
        return listing.attributes if listing and listing.attributes != "0" else ""

    @property
    def contents(self) -> Contents:
        """The parts of the report to print."""
        return Contents(
            self.model,
            self.training_stats,
            self.per_class,
            self.entropy,
            self.per_fold,
            self.fold_models,
            parse_toggles(self.toggle),
        )

    @property
    def listing(self) -> "Listing | None":
        """The list of predictions that `-p` or `-classifications` asks for, or None.

        As in Weka, `-classifications` decides where both are given.
        """
        if self.classifications is not None:
            from arfflin.report.markup_predictions import parse_listing

            return parse_listing(self.classifications)
        if self.predictions is None:
            return None
        from arfflin.report.predictions import PlainText

        return PlainText(attributes=self.predictions, distribution=self.distribution)
