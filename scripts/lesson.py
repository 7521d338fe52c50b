"""What the bundled students learn from: the teacher's outputs, joined with the rows' own labels."""

from pathlib import Path

import numpy as np
from composed import long_texts, turns
from corpus import POLARITIES, read_written
from transfer import WHOLE_SETS, read_lexicon, whole_rows
from transformers.pipelines.text_classification import softmax

from yanwai.training.fitting import Lesson
from yanwai.training.teacher_cache import CachedTeacher, whiten

# How far a row's own label counts against the teacher's. nlpcc calls much neutral that the other sets do not.
_TRUST = {
    "weibo": 0.1,
    "takeaway": 0.3,
    "shopping": 0.5,
    "books": 0.3,
    "epidemic": 0.2,
    "brighter": 0.2,
    "nlpcc": 0.0,
    "written": 0.5,
    "words": 0.3,
}
_LONG_REVIEWS = ["shopping", "books"]
_TWICE = ["weibo", "weibo spans", "nlpcc", "takeaway", "shopping"]  # in each epoch
# On the sets that it knows best, the teacher of the first round errs differently, and the mean of the two is better.
_READ_BY_BOTH = ["weibo", "nlpcc", "takeaway"]
_EMOTION_WEIGHT = 0.3


def _one_hot(labels: list[str]) -> np.ndarray:
    return np.eye(len(POLARITIES), dtype=np.float32)[[POLARITIES.index(label) for label in labels]]


def _own_labels(data: Path, name: str, texts: list[str]) -> dict[int, str]:
    if name == "words":
        lexicon = read_lexicon(data)
        return {row: lexicon[text] for row, text in enumerate(texts) if text in lexicon}
    return dict(enumerate(whole_rows(data, name)[1] if name in WHOLE_SETS else read_written()[1]))


def _features(hidden: np.ndarray, emotion_logits: np.ndarray) -> np.ndarray:
    """Texts are alike if the teacher's states are, and if it finds the same emotions in them."""
    blocks = [block - block.mean(axis=0) for block in (whiten(hidden), np.sqrt(softmax(emotion_logits)))]
    states, emotions = (block / np.linalg.norm(block, axis=1).mean() for block in blocks)
    return np.hstack([states, _EMOTION_WEIGHT * emotions])


def build_lesson(
    data: Path, transfer: dict[str, list[str]], teachers: list[CachedTeacher], without: str | None
) -> Lesson:
    """Take the teacher as it was after each round, and leave one set out if asked."""
    first, teacher = teachers
    transfer = {name: texts for name, texts in transfer.items() if name.split()[0] != without}
    logits, hidden = (np.nan_to_num(np.vstack(part)) for part in zip(*map(teacher, transfer.values()), strict=True))
    polarities, emotions = np.hsplit(logits, [len(POLARITIES)])
    features = _features(hidden, emotions)
    parts, start = {}, 0
    for name, texts in transfer.items():
        rows = slice(start, start := start + len(texts))
        if name in _READ_BY_BOTH:
            polarities[rows] = (polarities[rows] + np.nan_to_num(first(texts)[0][:, : len(POLARITIES)])) / 2
        targets = softmax(polarities[rows])
        if name in _TRUST:
            own = _own_labels(data, name, texts)
            targets[list(own)] += _TRUST[name] * (_one_hot(list(own.values())) - targets[list(own)])
        parts[name] = (texts, targets, features[rows])

    sentences = [part for name, part in parts.items() if name != "words"]
    sure = [row for part in sentences for row in zip(part[0], part[1], strict=True) if row[1].max() > 0.85]
    plain = {"long": long_texts(sure), "turns": turns(sure)}
    for name in _LONG_REVIEWS:
        if name != without:
            texts, labels = whole_rows(data, name, read_by_teacher=False)
            plain[f"{name} long"] = (texts, 0.94 * _one_hot(labels) + 0.02)
    parts |= {name: (*part, np.zeros((len(part[0]), features.shape[1]), np.float32)) for name, part in plain.items()}
    chosen = [part for name, part in parts.items() for _ in range(2 if name in _TWICE else 1)]
    texts = [text for part in chosen for text in part[0]]
    return Lesson(texts, np.vstack([part[1] for part in chosen]), features=np.vstack([part[2] for part in chosen]))
