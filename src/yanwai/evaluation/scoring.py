"""`yanwai evaluate`: a model's figures on labelled rows."""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from ..errors import InputError, listing, needs_extra
from ..files import PathLike, staged
from ..inference.loading import ModelSource, load
from ..inference.pipeline import Scores, SentimentPipeline
from ..progress import progress_bar
from ..tables.examples import ExampleOptions, Examples, read_examples
from ..tables.labels import match, ordered
from ..tables.splits import DataSource
from ..tables.table import BATCH_ROWS
from . import figures


@dataclass
class Outcome:
    """What a model made of some rows. `truth` and the columns of `probabilities` follow `labels`."""

    labels: list[str]
    truth: np.ndarray
    probabilities: Scores

    @property
    def predicted(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1)

    def confusion(self, rows: Any = slice(None)) -> np.ndarray:
        return figures.confusion_matrix(self.truth[rows], self.predicted[rows], len(self.labels))


def evaluate(
    data: Any,
    *,
    model: ModelSource = "indrnn",
    split: str = "test",
    report: PathLike | None = None,
    device: str | None = None,
    trust_remote_code: bool = False,
    **reading: Unpack[ExampleOptions],
) -> dict[str, Any]:
    """Score a model, and return the figures that `yanwai evaluate --json` prints.

    Args:
        data: A file, a folder of splits, a Hub data set id, a `Dataset`, a `DataFrame` or a list of dicts.
        split: Which split to score, where `data` has several.
        report: An HTML file to write.
        **reading: How to read the rows; see `ExampleOptions`.
    """
    sources = DataSource(data).require(split)
    examples = read_examples(sources, reading)
    with ExitStack() as stack:
        if report is not None:
            with needs_extra("reports"):
                from .report import report_page
            draft = stack.enter_context(staged(report, *sources))
        classifier = load(model, device=device, trust_remote_code=trust_remote_code)
        outcome = classify(classifier, examples)
        result = summarize(outcome) | {
            "unused_labels": [label for label in classifier.labels if label not in outcome.labels],
            "skipped": dict(examples.skipped),
        }
        if report is not None:
            draft.write_text(report_page(classifier, examples, outcome, result), encoding="utf-8", errors="replace")
    return result


def score(classifier: SentimentPipeline, examples: Examples) -> dict[str, Any]:
    return summarize(classify(classifier, examples))


def classify(classifier: SentimentPipeline, examples: Examples) -> Outcome:
    """Run the model, which chooses among the labels that the data has, if it has more than one."""
    names = _model_names(ordered(examples.labels), classifier.labels)
    labels = [label for label in classifier.labels if label in names.values() or len(set(names.values())) == 1]
    parts = []
    with progress_bar("Scoring", len(examples)) as bar:
        step = BATCH_ROWS if classifier.is_small else BATCH_ROWS // 8
        for start in range(0, len(examples), step):
            part = slice(start, start + step)
            parts.append(classifier.logits(examples.texts[part], examples.contexts and examples.contexts[part]))
            bar.update(len(parts[-1]))
    # A row that this model's cleaning empties still counts, as a blind guess.
    logits = np.nan_to_num(np.concatenate(parts)[:, [classifier.labels.index(label) for label in labels]])
    places = {label: labels.index(name) for label, name in names.items()}
    return Outcome(labels, np.array([places[label] for label in examples.labels]), classifier.activate(logits))


def _model_names(labels: list[str], known: list[str]) -> dict[str, str]:
    names = {label: name for label in labels if (name := match(label, known))}
    if unknown := [label for label in labels if label not in names]:
        example = f"{unknown[0]}={known[0]}" + (f",{unknown[-1]}={known[-1]}" if unknown[1:] else "")
        raise InputError(
            f"The data has {listing(unknown)} among its labels, and the model only {listing(known)}; "
            f"say which is which, like --labels {example[:120]}."
        )
    return names


def summarize(outcome: Outcome) -> dict[str, Any]:
    confusion = outcome.confusion()
    bins = figures.calibration_bins(outcome.probabilities.max(axis=1), outcome.predicted == outcome.truth)
    return {
        **figures.headline_figures(confusion),
        "macro_f1_interval": figures.macro_f1_interval(confusion),
        "calibration_error": figures.calibration_error(bins),
        "rows": len(outcome.truth),
        "labels": outcome.labels,
        "classes": dict(zip(outcome.labels, figures.class_figures(confusion), strict=True)),
        "confusion": confusion.tolist(),
    }
