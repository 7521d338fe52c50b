"""More review text for the IndRNN, labelled by MPOA and an SVM together, which are quick and err differently."""

import random
import re
from pathlib import Path

import numpy as np
from corpus import read_split

from yanwai.evaluation.linear_baseline import linear_baseline
from yanwai.inference.pipeline import SentimentPipeline
from yanwai.tables.examples import Examples
from yanwai.training.fitting import Lesson

_SPANS = {"shopping": 70_000, "takeaway": 15_000}
_CLAUSE = re.compile(r"[^，。！？,.!?；; ]+[，。！？,.!?；; ]*")
_SVM_SCALE = 4.0  # from its margin to about the scale of a logit


def _spans(reviews: list[str], count: int) -> list[str]:
    """Runs of clauses, half of them joined to a run from another review, so that praise meets blame."""
    generator = random.Random(0)
    clauses = [found for review in reviews if (found := _CLAUSE.findall(review))]

    def run() -> str:
        review = generator.choice(clauses)
        start = generator.randrange(len(review))
        return "".join(review[start : start + generator.randint(1, 5)])

    return [f"{run()}，{run()}".replace("，，", "，") if index % 2 else run() for index in range(count)]


def with_review_spans(lesson: Lesson, data: Path, mpoa: SentimentPipeline) -> Lesson:
    texts, targets = list(lesson.texts), [lesson.targets]
    for name, count in _SPANS.items():
        reviews, labels = read_split(data, name)
        spans = _spans(reviews, count)
        margin = linear_baseline(Examples(reviews, labels)).pipeline.decision_function(spans)
        negative, neutral, positive = np.nan_to_num(mpoa.probabilities(spans), nan=1 / 3).T
        # The SVM knows no neutral, so it only helps to divide the rest.
        share = 1 / (1 + np.exp(-(np.log(positive / negative) + _SVM_SCALE * margin) / 2))
        texts += spans
        targets.append(np.stack([(1 - neutral) * (1 - share), neutral, (1 - neutral) * share], axis=1))
    assert lesson.features is not None
    features = np.pad(lesson.features, ((0, len(texts) - len(lesson.texts)), (0, 0)))
    return Lesson(texts, np.vstack(targets).astype(np.float32), features=features)
