"""The arithmetic of scoring."""

from typing import Any

import numpy as np

_RESAMPLES = 2000
_CALIBRATION_BINS = 15


def confusion_matrix(truth: Any, predicted: Any, labels: int) -> np.ndarray:
    """Count the rows by true label (down) and predicted label (across)."""
    return np.bincount(np.asarray(truth) * labels + np.asarray(predicted), minlength=labels**2).reshape(labels, labels)


def macro_f1(confusion: np.ndarray) -> Any:
    """The mean F1 of the labels that occur, for one matrix or a stack of them."""
    totals = confusion.sum(axis=-1) + confusion.sum(axis=-2)
    scores = 2 * np.diagonal(confusion, axis1=-2, axis2=-1) / np.maximum(totals, 1)
    return scores.sum(axis=-1) / (totals > 0).sum(axis=-1)


def headline_figures(confusion: np.ndarray) -> dict[str, float]:
    return {"macro_f1": float(macro_f1(confusion)), "accuracy": float(confusion.trace() / confusion.sum())}


def macro_f1_interval(confusion: np.ndarray) -> list[float]:
    """The 95% bootstrap interval. Resampling the rows is the same as drawing the matrix from a multinomial."""
    generator, rows = np.random.default_rng(0), confusion.sum()
    resamples = max(200, min(_RESAMPLES, 10**7 // confusion.size))
    draws = (generator.multinomial(rows, confusion.ravel() / rows).reshape(confusion.shape) for _ in range(resamples))
    return np.percentile(list(map(macro_f1, draws)), [2.5, 97.5]).tolist()


def class_figures(confusion: np.ndarray) -> list[dict[str, Any]]:
    right, true, predicted = confusion.diagonal().tolist(), confusion.sum(1).tolist(), confusion.sum(0).tolist()
    return [
        {
            "precision": hits / max(called, 1),
            "recall": hits / max(rows, 1),
            "f1": 2 * hits / max(rows + called, 1),
            "rows": rows,
        }
        for hits, rows, called in zip(right, true, predicted, strict=True)
    ]


def calibration_bins(confidence: np.ndarray, correct: np.ndarray) -> list[dict[str, float]]:
    """Group the rows into 15 even ranges of confidence."""
    bins = np.minimum((confidence * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    groups = (bins == index for index in np.unique(bins))
    return [
        {"confidence": float(confidence[rows].mean()), "accuracy": float(correct[rows].mean()), "rows": int(rows.sum())}
        for rows in groups
    ]


def calibration_error(bins: list[dict[str, float]]) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy."""
    gaps = [abs(group["confidence"] - group["accuracy"]) for group in bins]
    return float(np.average(gaps, weights=[group["rows"] for group in bins]))
