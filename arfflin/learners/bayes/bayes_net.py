"""Weka's BayesNet."""

from dataclasses import replace
from typing import Any, get_args

import numpy as np

from arfflin import (
    Attribute,
    Dataset,
    Filter,
    Floats,
    JavaRandom,
    Learner,
    Model,
    Transform,
    UsageError,
    fit_filters,
    full_precision,
    option,
    record_departure,
    register,
)
from arfflin.learners.bayes.bif import bif_text
from arfflin.learners.bayes.scores import Counter, Score, network_score
from arfflin.learners.bayes.search import ArcSearch

SEARCH_PACKAGE = "weka.classifiers.bayes.net.search.local."
SEARCHES = ("K2", "TAN", "HillClimber")
ESTIMATOR = "weka.classifiers.bayes.net.estimate.SimpleEstimator"
NO_LIMIT = 100_000
DISCRETIZE = "weka.filters.supervised.attribute.Discretize"


class BayesNetModel(Model):
    """A network with a node for each attribute, the class included.

    Attributes:
        filters: The steps that turn numbers into intervals, and fill missing values.
        relation, nodes: The name and the attributes of the filtered data.
        target: The index of the class.
        parents: The indices of each node's parents.
        tables: Each node's counts with the prior, of shape (combinations of its parents' labels,
            labels). The last parent varies fastest.
        prior: The count that each cell started from.
        rows: The number of training rows.
        says_adtree: Whether the text says that Weka would count with an ADTree.
    """

    filters: Transform
    relation: str
    nodes: tuple[Attribute, ...]
    target: int
    parents: tuple[tuple[int, ...], ...]
    tables: tuple[np.ndarray, ...]
    prior: float
    rows: int
    says_adtree: bool

    @np.errstate(divide="ignore")
    def predict(self, data: Dataset) -> Floats:
        """Return probabilities of shape (rows, classes). A row that no class explains has 0s."""
        data, sizes = self.filters.apply(data), [table.shape[1] for table in self.tables]
        logs = np.zeros((len(data), sizes[self.target]))
        for node, parents in enumerate(self.parents):
            if self.target in (family := (*parents, node)):
                table = np.log(_probabilities(self.tables[node])).reshape(
                    [sizes[i] for i in family]
                )
                codes = (data.column(i).astype(np.intp) for i in family if i != self.target)
                logs += np.moveaxis(table, family.index(self.target), -1)[tuple(codes)]
        highest = logs.max(axis=1, keepdims=True)
        powers = np.exp(logs - np.where(highest > -np.inf, highest, 0))
        return powers / np.maximum(powers.sum(axis=1, keepdims=True), 1)

    def _scores(self) -> dict[str, float]:
        return {k: network_score(self.tables, self.prior, self.rows, k) for k in get_args(Score)}

    def _parent_names(self) -> dict[str, list[str]]:
        pairs = zip(self.nodes, self.parents, strict=True)
        return {node.name: [self.nodes[index].name for index in parents] for node, parents in pairs}

    def graph(self) -> str:
        """Return the network with its probabilities, in XML BIF."""
        tables = list(map(_probabilities, self.tables))
        return bif_text(self.relation, self.nodes, self.parents, tables)

    def details(self) -> dict[str, Any]:
        """Return each node's parents and the network's scores for JSON."""
        return {"parents": self._parent_names(), "log_scores": self._scores()}

    def __str__(self) -> str:
        lines = [
            "Bayes Network Classifier",
            "Using ADTree" if self.says_adtree else "not using ADTree",
            f"#attributes={len(self.nodes)} #classindex={self.target}",
            "Network structure (nodes followed by parents)",
        ]
        for (name, parents), table in zip(self._parent_names().items(), self.tables, strict=True):
            lines.append(" ".join([f"{name}({table.shape[1]}):", *parents, ""]))
        for kind, score in self._scores().items():
            lines.append(f"LogScore {kind.replace('BAYES', 'Bayes')}: {full_precision(score)}")
        return "\n".join(lines) + "\n"


def _probabilities(table: Floats) -> Floats:
    totals = table.sum(axis=1, keepdims=True)
    return table / np.where(totals > 0, totals, 1)


def _is_named(given: str, full_name: str) -> bool:
    return f".{full_name}".endswith("." + given.lstrip("."))


@register
class BayesNet(Learner):
    """A Bayesian network, whose arcs are found by K2, TAN or hill climbing."""

    weka_name = "weka.classifiers.bayes.BayesNet"
    targets = {"nominal"}
    handles = {"nominal", "missing", "weights"}
    unsupported_flags = {"-B": "comparing with a BIF file", "-X": "starting from a BIF file"}
    grouping_flags = ("-Q", "-E")

    adtree: bool = option(
        "-D",
        "Report that no ADTree is used. This changes only one line of the printed model.",
        default=True,
    )
    search: str | None = option(
        "-Q",
        "The structure search: K2, TAN or HillClimber. Default: K2 with one parent, which is naive"
        " Bayes.",
        default=None,
        metavar="SEARCH",
        weka_default=SEARCH_PACKAGE + "K2",
    )
    max_parents: int | None = option(
        "-P",
        "The maximum number of parents of a node. Default: 1, or no limit if -Q is given.",
        default=None,
        minimum=0,
        weka_default=1,
    )
    naive_start: bool = option(
        "-N", "Start the search from an empty network instead of from naive Bayes.", default=True
    )
    reorder: bool = option(
        "-R",
        "Let K2 take the nodes in random order, or let HillClimber reverse arcs.",
        default=False,
    )
    markov_blanket: bool = option(
        "-mbc",
        "After the search, add arcs so that every node is in the class's Markov blanket.",
        default=False,
    )
    score: Score = option("-S", "The score that the structure search maximises.", default="BAYES")
    estimator: str = option(
        "-E",
        "The estimator of the probability tables. Only SimpleEstimator is supported.",
        default=ESTIMATOR,
        metavar="ESTIMATOR",
    )
    alpha: float = option(
        "-A",
        "The prior count that is added to each cell of a probability table.",
        default=0.5,
        minimum=0,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.search and self.max_parents is None:  # A named search has other defaults.
            object.__setattr__(self, "max_parents", 2 if self._search_name() == "TAN" else NO_LIMIT)

    def validate(self) -> None:
        """Refuse searches and estimators that are lacking, and options that TAN has not."""
        if not _is_named(self.estimator, ESTIMATOR):
            raise UsageError(f"BayesNet lacks the estimator {self.estimator}; use SimpleEstimator")
        has_options = self.max_parents in (0, 1) or self.reorder or not self.naive_start
        if self._search_name() == "TAN" and has_options:
            raise UsageError(
                "TAN adds a tree to naive Bayes, with two parents; leave out -P, -N and -R"
            )

    def _search_name(self) -> str:
        for name in SEARCHES:
            if _is_named(self.search or "K2", SEARCH_PACKAGE + name):
                return name
        known = f"{', '.join(SEARCHES)} from {SEARCH_PACKAGE[:-1]}"
        raise UsageError(f"BayesNet lacks the search {self.search}; it has {known}")

    def fit(self, data: Dataset) -> BayesNetModel:
        """Discretise and fill `data`, search for the arcs, and count each node's table."""
        names = [] if all(a.is_nominal for a in data.attributes) else [DISCRETIZE]
        specs = [*names, "arfflin.ReplaceMissingValues"]
        filters, data = fit_filters(
            [Filter.from_spec(spec).with_options(as_weka=self.as_weka) for spec in specs], data
        )
        counter = Counter.of(data)
        unweighted = replace(counter, weights=None)
        parents = self._parents(unweighted if self.as_weka else counter, data.class_index)
        uses_weights = data.is_weighted and not self.as_weka
        if uses_weights and parents != self._parents(unweighted, data.class_index):
            record_departure("the rows' weights count in the search for the network's arcs")
        return BayesNetModel(
            filters=filters,
            relation=data.relation,
            nodes=data.attributes,
            target=data.class_index,
            parents=parents,
            tables=tuple(self.alpha + counter.table(*family) for family in enumerate(parents)),
            prior=self.alpha,
            rows=len(data),
            says_adtree=self.adtree,
        )

    def _parents(self, counter: Counter, target: int) -> tuple[tuple[int, ...], ...]:
        search, name = ArcSearch(counter, target, self.score, self.naive_start), self._search_name()
        limit = 1 if self.max_parents is None else self.max_parents
        if name == "K2":
            search.k2(self._order(len(counter.sizes), target), limit)
        elif name == "TAN":
            search.tree()
        else:
            search.climb(limit, self.reorder)
        if self.markov_blanket:
            search.complete_blanket()
        return tuple(search.parents)

    def _order(self, count: int, target: int) -> list[int]:
        """Return K2's order of the nodes. The class is first, unless a shuffle may move it."""
        order = JavaRandom(1).shuffle(count).tolist() if self.reorder else list(range(count))
        if self.naive_start or not self.reorder:
            order.sort(key=lambda node: node != target)
        return order
