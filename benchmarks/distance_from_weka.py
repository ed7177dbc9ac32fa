"""Print how far the learners that cannot match Weka are from it, under ten-fold cross-validation.

Usage: python benchmarks/distance_from_weka.py "java -cp weka.jar" FOLDER_OF_WEKAS_EXAMPLES
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from statistics import mean

NOMINAL = "contact-lenses diabetes glass iris labor vote weather.nominal weather.numeric".split()
NUMERIC = ["cpu", "cpu.with.vendor"]
CASES = [
    ("functions.Logistic", NOMINAL),
    ("functions.SMO", NOMINAL),
    ("functions.SMOreg", NUMERIC),
    ("trees.RandomForest", NOMINAL),
    ("trees.RandomForest", NUMERIC),
    ("functions.MultilayerPerceptron", NOMINAL),
    ("functions.MultilayerPerceptron", NUMERIC),
]
OTHER_SEEDS = {"trees.RandomForest": (2, 3), "functions.MultilayerPerceptron": (1, 2)}
FIGURE = re.compile(r"^(?:Correctly Classified|Root relative squared).* (\S+) +%", re.M)


def figure(command: list[str], learner: str, path: Path, *flags: str) -> float:
    """Return the percent correct, or for a numeric class the root relative squared error."""
    words = [*command, f"weka.classifiers.{learner}", "-t", str(path), "-o", "-v", *flags]
    report = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    return float(FIGURE.findall(report)[0])


def summary(gaps: list[tuple[float, str]]) -> str:
    """Return two cells: the mean of the differences, and the largest with its file."""
    if not gaps:
        return " | "
    largest, name = max(gaps)
    return f"{mean(gap for gap, _ in gaps):.1f} | {largest:.1f}" + f", `{name}`" * (largest > 0.05)


def main(weka: list[str], folder: Path) -> None:
    """Print a row of Markdown for each case, and each file's figures on stderr."""
    for learner, names in CASES:
        ours, seeded = [], []
        for name in names:
            path, seeds = folder / f"{name}.arff", OTHER_SEEDS.get(learner, ())
            key, own = figure(weka, learner, path), figure(["arfflin", "--as-weka"], learner, path)
            others = [figure(weka, learner, path, "-S", str(seed)) for seed in seeds]
            print(learner, name, "arfflin", own, "Weka", key, *others, file=sys.stderr)
            ours.append((abs(own - key), name))
            seeded += [(abs(other - key), name) for other in others]
        measure = "Correct" if names is NOMINAL else "Error"
        print(
            f"| `{learner.partition('.')[2]}` | {measure} | {summary(ours)} | {summary(seeded)} |"
        )


if __name__ == "__main__":
    main(shlex.split(sys.argv[1]), Path(sys.argv[2]))
