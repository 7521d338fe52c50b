"""Macro-F1 and accuracy as an `evaluate` metric that needs no network."""

from collections.abc import Sequence

import datasets
import evaluate

from ..evaluation.figures import confusion_matrix, headline_figures


class MacroF1(evaluate.Metric):
    """The mean F1 of the labels that occur, and accuracy."""

    def _info(self) -> evaluate.MetricInfo:
        label = datasets.Value("int32")
        features = datasets.Features({"predictions": label, "references": label})
        return evaluate.MetricInfo(description=self.__doc__, citation="", features=features)

    def _compute(self, predictions: Sequence[int], references: Sequence[int]) -> dict[str, float]:
        confusion = confusion_matrix(list(references), list(predictions), max(*references, *predictions) + 1)
        return headline_figures(confusion)
