"""Every accuracy figure in the docs. Trained models are kept in the work folder, so a stopped run goes on.

python scripts/figures.py --data DIR --work DIR [bundled] [evidence] [fine_tuning] [implicit] [comparison]
"""

import json
import random
import shutil
import statistics
import time
from pathlib import Path
from typing import Annotated, Any

import opencc
import typer
from card_facts import BACKBONE_SECTIONS
from composed import spans
from corpus import read_rows, read_split, read_unlabelled, read_written
from evidence_checks import branch_meaning, branch_overlap, faithfulness
from int8 import quick_teacher
from teacher import train_teacher

import yanwai
from yanwai.cli import results
from yanwai.evaluation.linear_baseline import linear_baseline
from yanwai.publishing.cards import model_card
from yanwai.publishing.records import RECORD
from yanwai.tables.examples import read_examples

ROOT = Path(__file__).parents[1]
MODELS = ["indrnn", "mpoa"]
REVIEWS = ["takeaway", "shopping"]
SEEDS = [0, 1, 2]


def _score(model: Any, rows: list[dict[str, str]]) -> float:
    return round(100 * yanwai.evaluate(rows, model=model)["macro_f1"], 1)


def _svm(train: list[dict[str, str]], test: list[dict[str, str]]) -> float:
    return round(100 * linear_baseline(read_examples([train], {})).macro_f1(read_examples([test], {})), 1)


def _trained(folder: Path, command: Any, *arguments: Any, **options: Any) -> dict[str, Any]:
    """Train unless the folder has the model, and give its record with the whole call's time."""
    if not (folder / "config.json").exists():
        started = time.perf_counter()
        record = command(*arguments, folder, **options)
        (folder / RECORD).write_text(json.dumps(record | {"call_seconds": time.perf_counter() - started}))
    return json.loads((folder / RECORD).read_bytes())


def bundled(data: Path, work: Path) -> None:
    tests = {name: read_rows(data, name, "test") for name in ["weibo", *REVIEWS, "implicit"]}
    written = [{"text": text, "label": label} for text, label in zip(*read_written(held_out=True), strict=True)]
    convert = opencc.OpenCC("s2tw").convert
    traditional = [row | {"text": convert(row["text"])} for row in tests["weibo"]]
    reviews = [row["text"] for name in REVIEWS for row in tests[name]]
    scored = tests | {"traditional": traditional, "written": written}
    for name in MODELS:
        model = yanwai.load(name)
        scores = {source: _score(model, rows) for source, rows in scored.items()}
        neutral = statistics.fmean(found["label"] == "neutral" for found in model(reviews))
        error = yanwai.evaluate(tests["weibo"], model=model)["calibration_error"]
        print(name, scores, f"calibration error {error:.3f}, reviews called neutral {neutral:.1%}")
    print("SVM on each set", {name: _svm(read_rows(data, name), rows) for name, rows in tests.items()})
    first, teacher = (yanwai.load(folder, dtype="bfloat16") for folder in train_teacher(data, work))
    print("teacher after its first round, on weibo", _score(first, tests["weibo"]))
    print("teacher", {source: _score(teacher, rows) for source, rows in (tests | {"written": written}).items()})


def evidence(data: Path, work: Path) -> None:
    tests = {name: read_rows(data, name, "test") for name in REVIEWS}
    texts = [row["text"] for rows in tests.values() for row in rows]
    for name in MODELS:
        print(name, "faithfulness", faithfulness(yanwai.load(name), texts))
    mpoa = yanwai.load("mpoa")
    print("branch meaning", {name: branch_meaning(mpoa, rows) for name, rows in tests.items()})
    print("bundled overlap", branch_overlap(mpoa, texts))
    posts = [row["text"] for row in read_rows(data, "weibo", "test")]
    for penalty, binding in ((0.0, 0.0), (0.05, 0.0), (0.0, 0.5), (0.05, 0.5)):
        folder = work / "figures" / f"penalty-{penalty}-binding-{binding}"
        options = {"hidden_size": 64, "penalty_weight": penalty, "binding_weight": binding}
        config = {"epochs": 2, "pair_weight": binding, "vectors": str(work / "vectors.txt"), "model": options}
        _trained(folder, yanwai.train, data / "weibo", architecture="mpoa", config=config)
        print(folder.name, branch_overlap(yanwai.load(folder), posts))


def fine_tuning(data: Path, work: Path) -> None:
    """`yanwai train` with its defaults. A sample has no validation file, so it gives up some of its rows."""
    for name, count in (("implicit", 200), ("implicit", 2000), ("implicit", None), ("emotions", None)):
        rows, test = read_rows(data, name), read_rows(data, name, "test")
        scores, baselines, seconds = [], [], []
        for seed in SEEDS:
            folder = work / "figures" / f"{name}-{count or 'all'}-{seed}"
            sample = random.Random(seed).sample(rows, count) if count else rows
            record = _trained(folder, yanwai.train, sample if count else data / name, seed=seed)
            scores.append(_score(folder, test))
            seconds.append(record["call_seconds"])
            if count or not baselines:
                baselines.append(_svm(sample, test))
        print(name, count or "all", _spread(scores), f"SVM {statistics.fmean(baselines):.1f}, {max(seconds):.0f} s")


def _spread(scores: list[float]) -> str:
    return f"{statistics.fmean(scores):.1f} ± {statistics.stdev(scores):.1f}"


def implicit_transfer(data: Path) -> list[str]:
    """The unlabelled text for distilling: short sentences from the other sets, and the rows' clauses joined anew."""
    texts = [row["text"] for row in read_rows(data, "nlpcc")] + read_unlabelled(data, "mixed")
    others = random.Random(0).sample([text for text in texts if 8 <= len(text) <= 45], 30_000)
    return others + read_written()[0] + spans(read_split(data, "implicit")[0], 30_000, most_clauses=2)


def implicit(data: Path, work: Path) -> None:
    """The BERT variant with its card, and MPOA distilled from it."""
    test, teacher = read_rows(data, "implicit", "test"), work / "figures" / "implicit-bert"
    record = _trained(
        teacher, yanwai.train, data / "implicit", backbone=str(train_teacher(data, work)[-1]), seed=0, resume=True
    )
    model = yanwai.load(teacher, dtype="bfloat16")
    result = yanwai.evaluate(test, model=model)
    print("BERT variant", round(100 * result["macro_f1"], 1), f"{record['seconds']:.0f} s")
    scores = [record["scores"][0] | {"data": "implicit"}, result | {"data": "implicit", "split": "test"}]
    facts = {"scores": scores, "sections": BACKBONE_SECTIONS, "base_model": "google-bert/bert-base-chinese"}
    (ROOT / "model_cards" / "mpoa-bert.md").write_text(model_card(model.model, record | facts), encoding="utf-8")

    cache = work / "figures" / "implicit-labels"
    options = {"teacher": quick_teacher(teacher), "unlabelled": implicit_transfer(data), "cache": cache}
    folders = [work / "figures" / f"implicit-distilled-{seed}" for seed in SEEDS]
    for seed, folder in zip(SEEDS, folders, strict=True):
        _trained(folder, yanwai.distill, data / "implicit", seed=seed, **options)
    print("MPOA, distilled", _spread([_score(folder, test) for folder in folders]))


def comparison(data: Path, work: Path) -> None:
    """From the recipe's vectors, which have seen no labels, and not from the bundled model's."""
    config = {"vectors": str(work / "vectors.txt"), "epochs": 3, "seed": 0}
    for name in ("implicit", "weibo"):
        found = yanwai.compare(data / name, models="all", config=config, output=work / "comparison")
        results.comparison(found)
        print({row["model"]: round(100 * row["validation_macro_f1"], 1) for row in found["models"]})
        shutil.copyfile(found["plot"], ROOT / "docs" / f"convergence-{name}.png")


PARTS = {part.__name__: part for part in (bundled, evidence, fine_tuning, implicit, comparison)}


def main(
    data: Annotated[Path, typer.Option(help="The data sets; see docs/figures.md.")],
    work: Annotated[Path, typer.Option(help="The work folder of scripts/bundled.py.")],
    parts: Annotated[list[str] | None, typer.Argument()] = None,
) -> None:
    for name in parts or PARTS:
        print(f"# {name}", flush=True)
        PARTS[name](data, work)


if __name__ == "__main__":
    typer.run(main)
