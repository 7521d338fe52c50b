"""Speed and memory beside the peers, on Linux, on one core unless a line says otherwise.

python scripts/benchmark.py --data DIR [labelling] [interfaces] [training] [commands] [files]
"""

import csv
import itertools
import json
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import peers
import torch
import typer
import xlsxwriter
from corpus import POLARITIES, read_split
from python_calamine import CalamineWorkbook
from sklearn.metrics import f1_score
from teacher import BERT
from timing import best_seconds, command_cost
from transformers import AutoModelForSequenceClassification, AutoTokenizer, PrinterCallback, TrainingArguments, pipeline

import yanwai
from yanwai.inference.encoding import encode, suggested_cut
from yanwai.inference.loading import has_bfloat16
from yanwai.training.batches import to_dataset

MODELS = ["indrnn", "mpoa"]
CPU = torch.device("cpu")
YANWAI = [sys.executable, "-m", "yanwai"]


def _bert() -> Any:
    """At its best precision, in the same sorted batches as yanwai's models. Its untrained head costs the same."""
    dtype = torch.bfloat16 if has_bfloat16(CPU) else torch.float32
    model = AutoModelForSequenceClassification.from_pretrained(BERT, num_labels=3, dtype=dtype)
    return yanwai.SentimentPipeline(model=model, tokenizer=AutoTokenizer.from_pretrained(BERT), device=CPU)


def _rates(rivals: dict[str, tuple[Any, list[str]]], rounds: int) -> dict[str, float]:
    seconds = best_seconds({name: partial(label, texts) for name, (label, texts) in rivals.items()}, rounds)
    return {name: len(rivals[name][1]) / spent for name, spent in seconds.items()}


def _even_sample(texts: list[str], count: int) -> list[str]:
    """A few texts with the lengths of all, for the slow rivals."""
    step = len(texts) // count
    return sorted(texts, key=len)[step // 2 :: step]


def labelling(data: Path) -> None:
    """Raw strings in, labels out."""
    train, (texts, truth) = read_split(data, "weibo"), read_split(data, "weibo", "test")
    cheap = peers.fasttext_labellers(*train) | {"TF-IDF + SVM": peers.svm_labeller(*train)}
    rivals = {name: (label, texts) for name, label in ({name: yanwai.load(name) for name in MODELS} | cheap).items()}
    few = _even_sample(texts, 256)
    rates = _rates(rivals, 7) | _rates({"SnowNLP": (peers.snownlp_labels, few), "BERT": (_bert(), few)}, 2)
    for name, rate in rates.items():
        ratios = ", ".join(f"{rate / rates[peer]:.2f}x {peer}" for peer in ("jieba + fastText", "BERT"))
        print(f"{name}: {rate:,.0f} texts/s, {ratios}")
    for name, label in (cheap | {"SnowNLP": peers.snownlp_labels}).items():
        print(f"{name}: macro-F1 {f1_score(truth, label(texts), average='macro'):.3f}")


def interfaces(data: Path) -> None:
    """The Python entry points, on few and many texts, short and long."""
    posts, bert = read_split(data, "weibo", "test")[0], _bert()
    models = {name: yanwai.load(name) for name in MODELS}
    every = models | {"BERT": bert}
    stock = {
        name: pipeline("text-classification", own.model, tokenizer=own.tokenizer, device=CPU)
        for name, own in every.items()
    }
    rates = _rates(
        {name: (partial(run, batch_size=256), posts[: 256 if name == "BERT" else 4096]) for name, run in stock.items()},
        2,
    )
    print(
        "stock pipeline:", {name: f"{rate:,.0f} texts/s, {rate / rates['BERT']:.0f}x" for name, rate in rates.items()}
    )
    singly = {
        name: (lambda texts, run=run: list(map(run, texts)), ["包装很精致，可惜一打开就是碎的"] * 20)
        for name, run in every.items()
    }
    rates = _rates(singly, 5)
    print("one text:", {name: f"{1000 / rate:.2f} ms, 1/{rate / rates['BERT']:.0f}" for name, rate in rates.items()})

    reviews = read_split(data, "shopping", "test")[0]
    sets = {
        "100 posts": posts[:100],
        "4,000 reviews": reviews,
        "100 long": ["".join(reviews[n::100]) for n in range(100)],
    }
    for (name, model), (title, texts) in itertools.product(models.items(), sets.items()):
        calls = {
            "pipeline": model,
            "predict": partial(yanwai.predict, model=model),
            "evidence": partial(yanwai.predict, model=model, evidence=True),
            "explain": partial(yanwai.explain, model=model),
        }
        rates = _rates({call: (run, texts) for call, run in calls.items()}, 2)
        print(f"{name}, {title}, texts/s:", {call: round(rate) for call, rate in rates.items()})


def training(data: Path) -> None:
    """One epoch on 6,400 posts with the bundled shapes, in batches of 64."""
    texts, names = (column[:6400] for column in read_split(data, "weibo"))
    labels = np.array(list(map(POLARITIES.index, names)))
    for name in MODELS:
        classifier = yanwai.load(name)
        tokenizer = classifier.tokenizer
        cut = suggested_cut(encode(tokenizer, texts).lengths)
        padded = tokenizer(texts, padding="max_length", truncation=True, max_length=cut, return_tensors="pt").input_ids
        rows = to_dataset(encode(tokenizer, texts, max_length=cut), labels=labels)
        with tempfile.TemporaryDirectory() as folder:
            options = {"use_cpu": True, "bf16": has_bfloat16(CPU), "save_strategy": "no", "disable_tqdm": True}
            arguments = TrainingArguments(folder, num_train_epochs=1, per_device_train_batch_size=64, **options)
            trainer = yanwai.SentimentTrainer(classifier.model, arguments, train_dataset=rows)
            trainer.remove_callback(PrinterCallback)
            plain = partial(peers.plain_epoch, name, len(tokenizer), padded, torch.tensor(labels), 64)
            seconds = best_seconds({"ours": trainer.train, "plain": plain}, 2)
        print(
            f"{name}: {6400 / seconds['ours']:,.0f} texts/s, {seconds['plain'] / seconds['ours']:.1f}x the plain loop"
        )


def commands(data: Path) -> None:
    """From a cold start."""
    rivals = {
        "help": [*YANWAI, "--help"],
        "predict": [*YANWAI, "predict", "好"],
        "predict with mpoa": [*YANWAI, "predict", "好", "--model", "mpoa"],
        "explain": [*YANWAI, "explain", "好"],
        "evaluate": [*YANWAI, "evaluate", data / "weibo"],
        "inspect": [*YANWAI, "inspect", data / "weibo"],
        "bare import": [sys.executable, "-c", "import torch; from transformers import PreTrainedModel"],
    }
    seconds = best_seconds({name: partial(command_cost, command) for name, command in rivals.items()})
    for name, spent in seconds.items():
        print(f"{name}: {spent:.2f} s, {spent / seconds['bare import']:.2f}x the bare import")


def _write_sheet(path: Path, rows: Any) -> None:
    with xlsxwriter.Workbook(
        path, {"constant_memory": True, "strings_to_urls": False, "strings_to_formulas": False}
    ) as book:
        sheet = book.add_worksheet()
        for index, row in enumerate(rows):
            sheet.write_row(index, 0, row)


def files(data: Path) -> None:
    """Large files, in which no two texts are the same."""
    posts = read_split(data, "weibo")[0]

    def rows(count: int) -> Any:
        return itertools.chain(
            [["id", "text"]], ([n, f"{posts[n % len(posts)]}{n // len(posts)}"] for n in range(count))
        )

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        runs = [("indrnn", 100_000, 1), ("indrnn", 1_000_000, 1), ("indrnn", 1_000_000, 2), ("mpoa", 200_000, 2)]
        for name, count, cores in runs:
            with (folder / "in.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(rows(count))
            cost = command_cost(
                [*YANWAI, "predict", "-i", folder / "in.csv", "-o", folder / "out.csv", "-m", name], cores
            )
            print(f"{name}, CSV, {count:,} rows, {cores} core(s): {cost.seconds:.1f} s, {cost.megabytes:.0f} MB")

        source, model = folder / "in.xlsx", yanwai.load()
        _write_sheet(source, rows(200_000))

        def bare() -> None:
            cells = CalamineWorkbook.from_path(source).get_sheet_by_index(0, load_merged_cells=False).to_python()
            model([row[1] for row in cells])
            _write_sheet(folder / "bare.xlsx", cells)

        ours = partial(yanwai.predict, input=source, output=folder / "out.xlsx", model=model)
        print(
            "xlsx, 200,000 rows, seconds:", json.dumps(best_seconds({"ours": ours, "list and bare libraries": bare}, 1))
        )


PARTS = {part.__name__: part for part in (labelling, interfaces, training, commands, files)}


def main(
    data: Annotated[Path, typer.Option(help="The data sets; see docs/figures.md.")],
    parts: Annotated[list[str] | None, typer.Argument()] = None,
) -> None:
    torch.set_num_threads(1)
    for name in parts or PARTS:
        print(f"# {name}", flush=True)
        PARTS[name](data)


if __name__ == "__main__":
    typer.run(main)
