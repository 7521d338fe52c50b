"""Whether a model's evidence means what it says, measured on two-class reviews."""

import random
from typing import Any

import numpy as np

import yanwai


def faithfulness(model: Any, texts: list[str]) -> dict[str, float]:
    """How far the predicted label's probability falls without the two top tokens, and without two at random."""
    generator = random.Random(0)
    found = [entry for entry in yanwai.explain(texts, model=model) if len(entry["tokens"]) > 2]
    columns = [model.labels.index(entry["prediction"]) for entry in found]
    before = np.array([entry["probabilities"][entry["prediction"]] for entry in found])

    def fall(choose: Any) -> float:
        shortened = []
        for entry in found:
            gone = {place for token in choose(entry) for place in range(token["start"], token["end"])}
            shortened.append("".join(char for place, char in enumerate(entry["text"]) if place not in gone))
        return float(np.nanmean(before - model.probabilities(shortened)[np.arange(len(found)), columns]))

    top = fall(lambda entry: sorted(entry["tokens"], key=lambda token: -token["weights"][entry["prediction"]])[:2])
    chance = fall(lambda entry: generator.sample(entry["tokens"], 2))
    return {"top": top, "random": chance, "ratio": top / chance}


def branch_meaning(model: Any, rows: list[dict[str, str]], pairs: int = 1000) -> float:
    """Join a positive and a negative review. The share of pairs in which both branches look mostly at their own."""
    generator = random.Random(0)
    texts = {label: [row["text"] for row in rows if row["label"] == label] for label in ("positive", "negative")}
    orders = [list(texts)[:: 1 if index % 2 else -1] for index in range(pairs)]
    halves = [[generator.choice(texts[label]) for label in order] for order in orders]
    right = 0
    for order, (first, _), entry in zip(
        orders, halves, yanwai.explain(map("。".join, halves), model=model), strict=True
    ):
        early = [token["weights"] for token in entry["tokens"] if token["start"] <= len(first)]
        right += sum(weights[order[0]] for weights in early) > 0.5 > sum(weights[order[1]] for weights in early)
    return right / pairs


def branch_overlap(model: Any, texts: list[str]) -> dict[str, float]:
    """The mean cosine between two branches' weights, and the share of their three top tokens in common."""
    cosines, shared = [], []
    for entry in yanwai.explain(texts, model=model):
        if len(entry["tokens"]) >= 10:
            weights = np.array([list(token["weights"].values()) for token in entry["tokens"]]).T
            weights /= np.linalg.norm(weights, axis=1, keepdims=True)
            tops = [set(np.argsort(-row)[:3]) for row in weights]
            for one, other in zip(*np.triu_indices(len(weights), 1), strict=True):
                cosines.append(weights[one] @ weights[other])
                shared.append(len(tops[one] & tops[other]) / 3)
    return {"cosine": float(np.mean(cosines)), "top_tokens": float(np.mean(shared))}
