"""What people use today, each as a function from raw texts to labels."""

import logging
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import fasttext
import jieba
import rjieba
import torch
from corpus import POLARITIES
from torch import Tensor, nn

from yanwai.evaluation.linear_baseline import linear_baseline
from yanwai.tables.examples import Examples

Labeller = Callable[[list[str]], list[str]]

jieba.setLogLevel(logging.ERROR)
SEGMENTERS = {"jieba": jieba.lcut, "rjieba": rjieba.cut}


def fasttext_labellers(texts: list[str], labels: list[str]) -> dict[str, Labeller]:
    def spaced(cut: Any, batch: list[str]) -> list[str]:
        return [" ".join(cut(text.replace("\n", " "))) for text in batch]

    with tempfile.TemporaryDirectory() as folder:
        lines = [f"__label__{label} {text}" for label, text in zip(labels, spaced(rjieba.cut, texts), strict=True)]
        Path(folder, "train").write_text("\n".join(lines), encoding="utf-8")
        options = {"epoch": 10, "lr": 0.3, "wordNgrams": 2, "dim": 50, "bucket": 500_000, "minn": 1, "maxn": 2}
        model = fasttext.train_supervised(f"{folder}/train", thread=1, verbose=0, **options)

    def labeller(cut: Any) -> Labeller:
        return lambda batch: [found[0].removeprefix("__label__") for found in model.predict(spaced(cut, batch))[0]]

    return {f"{name} + fastText": labeller(cut) for name, cut in SEGMENTERS.items()}


def svm_labeller(texts: list[str], labels: list[str]) -> Labeller:
    return linear_baseline(Examples(texts, labels)).pipeline.predict


def snownlp_labels(texts: list[str]) -> list[str]:
    """As shipped, with scores from 0.4 to 0.6 read as neutral."""
    from snownlp import SnowNLP

    scores = [SnowNLP(text).sentiments for text in texts]
    return [POLARITIES[(score >= 0.4) + (score > 0.6)] for score in scores]


class PlainModel(nn.Module):
    """The bundled shapes as a tutorial writes them: a cell called for each step, on texts padded to one length."""

    def __init__(self, kind: str, vocabulary: int, width: int = 128, hidden: int = 64) -> None:
        super().__init__()
        self.kind, self.hidden = kind, hidden
        self.embeddings = nn.Embedding(vocabulary, width)
        if kind == "indrnn":
            self.inputs = nn.ModuleList(nn.Linear(size, hidden) for size in (width, width, 2 * hidden, 2 * hidden))
            self.memory = nn.Parameter(torch.randn(4, hidden))
            self.shortcut = nn.Linear(2 * hidden, 2 * hidden, bias=False)
        else:
            self.cells = nn.ModuleList(nn.LSTMCell(width, hidden) for _ in range(2))
            self.branches = nn.ModuleList(
                nn.Sequential(nn.Linear(2 * hidden, 32), nn.Tanh(), nn.Linear(32, 1, bias=False)) for _ in POLARITIES
            )
        self.classifier = nn.Linear(2 * hidden * (1 if kind == "indrnn" else len(POLARITIES)), len(POLARITIES))

    def _layer(self, inputs: Tensor, layer: int) -> Tensor:
        directions = []
        for index in (2 * layer, 2 * layer + 1):
            state = cell = inputs.new_zeros(len(inputs), self.hidden)
            states = []
            for step in (inputs.flip(1) if index % 2 else inputs).unbind(1):
                if self.kind == "indrnn":
                    state = torch.relu(self.inputs[index](step) + self.memory[index].sigmoid() * state)
                else:
                    state, cell = self.cells[index](step, (state, cell))
                states.append(state)
            directions.append(torch.stack(states[::-1] if index % 2 else states, dim=1))
        return torch.cat(directions, dim=2)

    def forward(self, ids: Tensor) -> Tensor:
        states = self._layer(self.embeddings(ids), 0)
        if self.kind == "indrnn":
            return self.classifier((self._layer(states, 1) + self.shortcut(states)).amax(dim=1))
        return self.classifier(torch.cat([(branch(states).softmax(1) * states).sum(1) for branch in self.branches], 1))


def plain_epoch(kind: str, vocabulary: int, ids: Tensor, labels: Tensor, batch_size: int) -> None:
    model = PlainModel(kind, vocabulary)
    optimizer = torch.optim.Adam(model.parameters())
    for batch, targets in zip(ids.split(batch_size), labels.split(batch_size), strict=True):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(batch), targets).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 5.0)
        optimizer.step()
