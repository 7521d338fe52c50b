"""The page that `yanwai evaluate --report` writes."""

from typing import Any

import numpy as np

from ..explanation.evidence import explanations
from ..explanation.heat_map import heat_maps
from ..inference.pipeline import SentimentPipeline
from ..pages import render
from ..publishing.records import read_record
from ..tables.examples import Examples
from ..tables.labels import polarity
from . import charts
from .figures import calibration_bins
from .scoring import Outcome
from .slices import mistake_kinds, slice_masks, slice_scores

_MISTAKES = 15
_MOST_PANELS = 12


def report_page(classifier: SentimentPipeline, examples: Examples, outcome: Outcome, result: dict[str, Any]) -> str:
    masks = slice_masks(classifier, examples.texts)
    curves = read_record(classifier.model).get("curves")
    bins = calibration_bins(outcome.probabilities.max(axis=1), outcome.predicted == outcome.truth)
    return render(
        "report.html",
        result=result,
        architecture=classifier.model.config.model_type,
        calibration=charts.data_url(charts.calibration_chart(bins)),
        curves=curves and charts.data_url(charts.training_chart(curves)),
        memory=_memory_picture(classifier),
        slices=slice_scores(outcome, masks),
        mistakes=_mistakes(classifier, examples, outcome, masks),
    )


def _memory_picture(classifier: SentimentPipeline) -> str | None:
    model = classifier.model
    if model.config.model_type != "yanwai-indrnn":
        return None
    memory = model.model.layers[-1].recurrence.memory.detach().flatten().cpu().numpy()
    weights = model.classifier.weight.detach().cpu().numpy()
    by_label = dict(zip(classifier.labels[:_MOST_PANELS], weights - weights.mean(axis=0), strict=False))
    return charts.data_url(charts.memory_chart(memory, by_label))


def _mistakes(
    classifier: SentimentPipeline, examples: Examples, outcome: Outcome, masks: dict[str, np.ndarray]
) -> list[dict[str, Any]]:
    wrong = (outcome.predicted != outcome.truth).nonzero()[0]
    rows = wrong[np.argsort(-outcome.probabilities[wrong].max(axis=1), kind="stable")[:_MISTAKES]].tolist()
    chosen = examples.take(rows)
    found = [{"text": text, "tokens": []} for text in chosen.texts]
    if classifier.is_yanwai:
        found = explanations(classifier, chosen.texts, chosen.contexts)
    mistakes = []
    for row, explanation in zip(rows, found, strict=True):
        truth, predicted = outcome.labels[outcome.truth[row]], outcome.labels[outcome.predicted[row]]
        # As scored, among the data's labels.
        scored = {
            "prediction": predicted,
            "probabilities": dict(zip(outcome.labels, outcome.probabilities[row], strict=True)),
        }
        kinds = mistake_kinds(polarity(truth), polarity(predicted), [name for name in masks if masks[name][row]])
        mistakes.append(
            {"truth": truth, "predicted": predicted, "kinds": kinds, "heat_map": heat_maps([explanation | scored])}
        )
    return mistakes
