"""What the bundled students learn from, and how."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from composed import long_texts, turns
from corpus import POLARITIES, read_split
from transfer import WHOLE_SETS, read_lexicon
from transformers import set_seed
from transformers.pipelines.text_classification import softmax

from yanwai.architectures import SMALL
from yanwai.inference.pipeline import SentimentPipeline, as_pipeline
from yanwai.tokenization import YanwaiTokenizer
from yanwai.training.fitting import Lesson, fit
from yanwai.training.settings import Settings
from yanwai.training.starting import label_options, set_vectors
from yanwai.training.teacher_cache import CachedTeacher, whiten
from yanwai.training.vectors import read_vectors

_SHARED = {
    "embedding_size": 128,
    "hidden_size": 64,
    "embedding_dropout": 0.1,
    "hidden_dropout": 0.05,
    "classifier_dropout": 0.1,
}
_BASE = Settings(
    seed=0,
    epochs=6,
    batch_size=256,
    learning_rate=5e-3,
    embedding_learning_rate=4e-3,
    warmup=0.03,
    patience=10,
    class_weights=0.0,
    word_dropout=0.1,
    adversarial=0.0,
    max_length=256,
    feature_weight=0.5,
)
# MPOA comes first, since it helps to teach the IndRNN. It overfits sooner.
SETTINGS = {
    "mpoa": replace(_BASE, epochs=3, model=_SHARED | {"attention_size": 32}),
    "indrnn": replace(_BASE, model=_SHARED),
}

# How far a row's own label counts against the teacher's. nlpcc calls much neutral that the other sets do not.
_TRUST = {"weibo": 0.4, "takeaway": 0.4, "nlpcc": 0.1}
_LEXICON_TRUST = 0.3
_LABELS_ONLY = ["shopping", "books", "epidemic", "brighter"]
_TWICE = ["weibo", "takeaway", "whole shopping"]  # the best labels, twice in an epoch


def _one_hot(labels: list[str]) -> np.ndarray:
    return np.eye(len(POLARITIES), dtype=np.float32)[[POLARITIES.index(label) for label in labels]]


def build_lesson(data: Path, transfer: dict[str, list[str]], teacher: CachedTeacher, without: str | None) -> Lesson:
    """Join the teacher's outputs with the sets' own labels, leaving one source out if asked."""
    outputs = {name: teacher(texts) for name, texts in transfer.items() if name != without}
    features = whiten(np.nan_to_num(np.vstack([found for _, found in outputs.values()])))
    parts, start = {}, 0
    for name, (logits, _) in outputs.items():
        texts, targets = transfer[name], softmax(np.nan_to_num(logits))
        if name in WHOLE_SETS:
            targets += _TRUST[name] * (_one_hot(read_split(data, name)[1]) - targets)
        if name == "words":
            lexicon = read_lexicon(data)
            rows = [row for row, text in enumerate(texts) if text in lexicon]
            targets[rows] += _LEXICON_TRUST * (_one_hot([lexicon[texts[row]] for row in rows]) - targets[rows])
        parts[name] = (texts, targets, features[start : start + len(texts)])
        start += len(texts)

    sentences = [part for name, part in parts.items() if name != "words"]
    sure = [row for part in sentences for row in zip(part[0], part[1], strict=True) if row[1].max() > 0.85]
    plain = {"long": long_texts(sure), "turns": turns(sure)}
    for name in _LABELS_ONLY:
        if name != without:
            texts, labels = read_split(data, name)
            plain[f"whole {name}"] = (texts, 0.91 * _one_hot(labels) + 0.03)
    parts |= {name: (*part, np.zeros((len(part[0]), features.shape[1]), np.float32)) for name, part in plain.items()}
    chosen = [part for name, part in parts.items() for _ in range(2 if name in _TWICE else 1)]
    texts = [text for part in chosen for text in part[0]]
    return Lesson(texts, np.vstack([part[1] for part in chosen]), features=np.vstack([part[2] for part in chosen]))


def train_student(
    name: str, data: Path, work: Path, lesson: Lesson, settings: Settings, output: Path
) -> tuple[SentimentPipeline, dict[str, Any]]:
    """Train, choose the epoch and calibrate on the validation posts, and save."""
    set_seed(settings.seed)
    tokenizer = YanwaiTokenizer.from_pretrained(work / "tokenizer")
    model_class: Any = SMALL[name]
    model = model_class(
        model_class.config_class(vocab_size=len(tokenizer), **label_options(POLARITIES), **settings.model)
    )
    set_vectors(
        model, tokenizer, read_vectors(str(work / "vectors.txt"), tokenizer.cleaner, set(tokenizer.get_vocab()), 0)
    )
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    student = as_pipeline(model, tokenizer, device)
    texts, labels = read_split(data, "weibo", "validation")
    validation = Lesson(texts, _one_hot(labels).argmax(axis=1))
    fitted = fit(student, lesson, validation, settings, output.with_name(f"{output.name}-checkpoints"))
    record = {"settings": vars(settings), "texts": len(set(lesson.texts)), **fitted}
    student.save_pretrained(output)
    (output / "fitted.json").write_text(json.dumps(record))
    return student, record
