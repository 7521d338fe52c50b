"""Fine-tune the teacher of the bundled models: BERT on a sample of every set, with six emotions as a side task."""

import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from corpus import LOGIT_OFFSETS, POLARITIES, read_split, read_written
from torch.nn.functional import cross_entropy
from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments

from yanwai.tokenization.cleaning import Cleaner
from yanwai.training.fitting import last_checkpoint
from yanwai.training.starting import label_options

BERT = "google-bert/bert-base-chinese"
EMOTIONS = ["angry", "fear", "happy", "neutral", "sad", "surprise"]
FROZEN_LAYERS = 4
IGNORED = -100


@dataclass(frozen=True)
class Round:
    """One epoch: how many rows of each set, which of the written sentences, and how fast."""

    posts: int | None
    samples: dict[str, int]
    subjects: list[str]
    learning_rate: float
    seed: int


ROUNDS = [
    Round(
        posts=None,
        samples={"epidemic": 2000, "nlpcc": 7000, "brighter": 1200, "takeaway": 4000, "shopping": 12000, "books": 3000},
        subjects=[],
        learning_rate=7e-5,
        seed=0,
    ),
    Round(
        posts=12_000,
        samples={"epidemic": 500, "nlpcc": 3000, "takeaway": 6000, "shopping": 8000, "books": 800},
        subjects=["figurative", "grammar", "life", "news", "products", "prose", "services", "slang"],
        learning_rate=4e-5,
        seed=1,
    ),
]


def _rows(data: Path, plan: Round) -> list[dict[str, Any]]:
    generator = random.Random(plan.seed)
    polarity = dict(zip(*read_split(data, "weibo"), strict=True))
    rows = [
        ("weibo", text, polarity.get(text), EMOTIONS.index(emotion))
        for text, emotion in zip(*read_split(data, "emotions"), strict=True)
    ]
    if plan.posts:
        rows = generator.sample(rows, plan.posts)
    for name, count in plan.samples.items():
        # A short row teaches as much as a long one and costs less.
        short = [row for row in zip(*read_split(data, name), strict=True) if len(row[0]) <= 110]
        rows += [(name, text, label, IGNORED) for text, label in generator.sample(short, count)]
    if plan.subjects:
        rows += [("written", text, label, IGNORED) for text, label in zip(*read_written(plan.subjects), strict=True)]
    clean = Cleaner()
    return [
        {
            "text": clean(text),
            "polarity": POLARITIES.index(label) if label else IGNORED,
            "emotion": emotion,
            "offsets": LOGIT_OFFSETS.get(name, (0.0, 0.0, 0.0)),
        }
        for name, text, label, emotion in rows
    ]


def _loss(outputs: Any, labels: torch.Tensor, **_: Any) -> torch.Tensor:
    polarity_logits, emotion_logits = outputs.logits.float().split([len(POLARITIES), len(EMOTIONS)], dim=1)
    polarity, emotion, offsets = labels[:, 0].long(), labels[:, 1].long(), labels[:, 2:]
    total = cross_entropy(polarity_logits + offsets, polarity, reduction="sum")
    return (total + 0.5 * cross_entropy(emotion_logits, emotion, reduction="sum")) / len(labels)


def train_teacher(data: Path, work: Path) -> list[Path]:
    """Train the rounds that are not done, each from its last checkpoint, and give the folder of each."""
    outputs = [work / f"teacher-{number + 1}" for number in range(len(ROUNDS))]
    for plan, start, output in zip(ROUNDS, [BERT, *map(str, outputs)], outputs, strict=False):
        if not (output / "tokenizer.json").exists():
            _train(start, _rows(data, plan), plan, output)
    return outputs


def _train(start: str, rows: list[dict[str, Any]], plan: Round, output: Path) -> None:
    torch.manual_seed(plan.seed)
    tokenizer = AutoTokenizer.from_pretrained(BERT, truncation_side="left", model_max_length=128)
    labels = label_options([*POLARITIES, *(f"emotion: {name}" for name in EMOTIONS)])
    model = AutoModelForSequenceClassification.from_pretrained(
        start, **labels, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
    )
    model.bert.embeddings.requires_grad_(False)
    model.bert.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)

    for row, ids in zip(rows, tokenizer([row["text"] for row in rows], truncation=True).input_ids, strict=True):
        row["input_ids"] = ids

    def collate(batch: list[dict[str, Any]]) -> Any:
        inputs = tokenizer.pad({"input_ids": [row["input_ids"] for row in batch]}, return_tensors="pt")
        inputs["labels"] = torch.tensor([[row["polarity"], row["emotion"], *row["offsets"]] for row in batch])
        return inputs

    checkpoints = output.with_name(f"{output.name}-checkpoints")
    arguments = TrainingArguments(
        str(checkpoints),
        num_train_epochs=1,
        per_device_train_batch_size=32,
        learning_rate=plan.learning_rate,
        warmup_steps=0.06,
        weight_decay=0.01,
        bf16=True,
        use_cpu=not torch.cuda.is_available(),
        train_sampling_strategy="group_by_length",
        remove_unused_columns=False,
        save_steps=200,
        save_total_limit=1,
        logging_steps=50,
        seed=plan.seed,
    )
    trainer = Trainer(model, arguments, collate, train_dataset=rows, compute_loss_func=_loss)
    checkpoint = last_checkpoint(checkpoints)
    trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))
    model.save_pretrained(output)
    tokenizer.save_pretrained(output)
