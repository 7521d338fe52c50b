"""Texts put together from others, for shapes and subjects that the sets have too few of."""

import random
import re

import numpy as np

Row = tuple[str, np.ndarray]  # a text, and its probabilities of negative, neutral and positive

_LONG_TEXTS = 3000
_TURNS = 6000
_JOINS = ["{},但{}", "{},但是{}", "{},可是{}", "{},然而{}", "虽然{},但{}", "虽然{},不过{}", "{}。但是{}", "{} 但是{}"]
_JOINS_FOR_THE_WORSE = ["{},可惜{}", "{},结果{}", "本以为{},结果{}"]
_CLAUSE = re.compile(r"[^，。！？,.!?；; ]+[，。！？,.!?；; ]*")


def spans(texts: list[str], count: int, *, most_clauses: int) -> list[str]:
    """Runs of clauses, half of them joined to a run from another text, so that praise meets blame."""
    generator = random.Random(0)
    clauses = [found for text in texts if (found := _CLAUSE.findall(text))]

    def run() -> str:
        parts = generator.choice(clauses)
        start = generator.randrange(len(parts))
        return "".join(parts[start : start + generator.randint(1, most_clauses)])

    return [f"{run()}，{run()}".replace("，，", "，") if index % 2 else run() for index in range(count)]


def long_texts(sure: list[Row]) -> tuple[list[str], np.ndarray]:
    """Put a run of neutral sentences before a text, which keeps its label. Otherwise length alone reads as neutral."""
    generator = random.Random(0)
    neutral = [text for text, target in sure if target[1] > 0.9]
    texts, targets = [], []
    for text, target in generator.sample(sure, _LONG_TEXTS):
        count = round(30 ** generator.random())
        filler = generator.choices(generator.sample(neutral, generator.choice([1, 3, count])), k=count)
        texts.append("。".join([*(sentence.rstrip("。") for sentence in filler), text]))
        targets.append(target)
    return texts, np.array(targets)


def turns(sure: list[Row]) -> tuple[list[str], np.ndarray]:
    """Join praise and blame with a word of contrast. What follows that word counts most."""
    generator = random.Random(0)
    short = [(text.rstrip("。!~…"), target) for text, target in sure if 3 <= len(text) <= 18 and "但" not in text]
    bad, good = ([row for row in short if row[1].argmax() == label] for label in (0, 2))
    texts, targets = [], []
    for index in range(_TURNS):
        sides, joins = ((good, bad), _JOINS + _JOINS_FOR_THE_WORSE) if index % 2 else ((bad, good), _JOINS)
        (first, before), (second, after) = map(generator.choice, sides)
        texts.append(generator.choice(joins).format(first, second))
        targets.append(0.15 * before + 0.85 * after)
    return texts, np.array(targets)
