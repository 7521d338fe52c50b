"""How the bundled students are trained."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from corpus import POLARITIES, read_split
from shared_characters import sharing_characters
from transformers import set_seed

from yanwai.architectures import SMALL
from yanwai.inference.pipeline import as_pipeline
from yanwai.tables.examples import Examples
from yanwai.tokenization import YanwaiTokenizer
from yanwai.training import run
from yanwai.training.fitting import Lesson, fit
from yanwai.training.settings import Settings
from yanwai.training.starting import label_options, set_vectors
from yanwai.training.vectors import read_vectors

# With this much text a student needs little dropout. Fine-tuning on a few rows needs more.
_FINE_TUNING_DROPOUT = {"embedding_dropout": 0.1, "hidden_dropout": 0.05, "classifier_dropout": 0.1}
_SHARED = {"embedding_size": 128, "hidden_size": 64} | dict.fromkeys(_FINE_TUNING_DROPOUT, 0.0)
_BASE = Settings(
    seed=0,
    batch_size=256,
    learning_rate=5e-3,
    embedding_learning_rate=2e-3,
    warmup=0.03,
    weight_decay=0.05,
    keep_best=False,  # the validation posts are too few to tell one epoch from the next
    class_weights=0.0,
    word_dropout=0.1,
    adversarial=0.0,
    max_length=256,
    feature_weight=0.5,
)
# MPOA overfits sooner.
SETTINGS = {
    "mpoa": replace(_BASE, epochs=4, model=_SHARED | {"attention_size": 32, "embedding_dropout": 0.1}),
    "indrnn": replace(_BASE, epochs=9, model=_SHARED | {"embedding_dropout": 0.05}),
}


def train_student(name: str, data: Path, work: Path, lesson: Lesson, output: Path) -> None:
    """Train from the word vectors, calibrate on the validation posts, and save."""
    settings = SETTINGS[name]
    set_seed(settings.seed)
    tokenizer = YanwaiTokenizer.from_pretrained(work / "tokenizer")
    model_class: Any = SMALL[name]
    model = model_class(
        model_class.config_class(vocab_size=len(tokenizer), **label_options(POLARITIES), **settings.model)
    )
    set_vectors(
        model, tokenizer, read_vectors(str(work / "vectors.txt"), tokenizer.cleaner, set(tokenizer.get_vocab()), 0)
    )
    student = as_pipeline(model, tokenizer, torch.device("cuda" if torch.cuda.is_available() else "cpu"))
    validation = run.lesson(Examples(*read_split(data, "weibo", "validation")), POLARITIES)
    with sharing_characters(model, tokenizer):
        fitted = fit(student, lesson, validation, settings, output.with_name(f"{output.name}-checkpoints"))
    model.config.update(_FINE_TUNING_DROPOUT)
    student.save_pretrained(output)
    record = {"settings": vars(settings), "texts": len(set(lesson.texts)), **fitted}
    (output / "fitted.json").write_text(json.dumps(record))
