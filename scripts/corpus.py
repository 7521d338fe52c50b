"""The data sets behind the bundled models. `implicit` is for benchmarks only and is never among them."""

import json
import zlib
from collections.abc import Sequence
from pathlib import Path

POLARITIES = ["negative", "neutral", "positive"]

# The sets differ in balance and in what they call neutral. Each set's offsets are added to the logits in training
# only, so that the model need not learn these habits.
LOGIT_OFFSETS = {
    "weibo": (0.5, 0.0, 0.0),
    "epidemic": (0.0, 0.0, 0.4),
    "nlpcc": (0.0, 1.0, 0.0),
    "brighter": (0.5, 0.0, 0.0),
    "takeaway": (0.3, -2.0, 0.0),
    "shopping": (0.0, -2.0, 0.0),
    "books": (0.0, -2.0, 0.0),
}

SENTENCES = Path(__file__).with_name("sentences")
_MARKS = dict(zip("-0+", POLARITIES, strict=True))


def read_rows(data: Path, name: str, split: str = "train") -> list[dict[str, str]]:
    with (data / name / f"{split}.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_split(data: Path, name: str, split: str = "train") -> tuple[list[str], list[str]]:
    """Give the texts and the labels of one split."""
    rows = read_rows(data, name, split)
    return [row["text"] for row in rows], [row["label"] for row in rows]


def read_unlabelled(data: Path, name: str) -> list[str]:
    """Give the lines of one unlabelled file."""
    return (data / "unlabelled" / f"{name}.txt").read_text(encoding="utf-8").rstrip("\n").split("\n")


def read_written(subjects: Sequence[str] = (), *, held_out: bool = False) -> tuple[list[str], list[str]]:
    """Give the model-written sentences and their labels. One in twenty, chosen by its text, is for validation."""
    paths = [SENTENCES / f"{subject}.tsv" for subject in subjects] or sorted(SENTENCES.glob("*.tsv"))
    lines = [line for path in paths for line in path.read_bytes().splitlines()]
    rows = [line.decode().split("\t") for line in lines if (zlib.crc32(line[2:]) % 20 == 0) == held_out]
    return [text for _, text in rows], [_MARKS[mark] for mark, _ in rows]
