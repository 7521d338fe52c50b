"""Each command's result, for a person to read."""

from collections import Counter
from typing import Any

from rich.table import Table
from rich.text import Text

from ..explanation.heat_map import STRONG, lines
from .terminal import console, print_table, printable, say


def _points(share: float) -> str:
    return f"{100 * share:.1f}"


def _skipped(counts: dict[str, int]) -> None:
    if counts:
        say("Left out: {no_text:,} rows without a text, {no_label:,} without a label.".format_map(Counter(counts)))


def training(record: dict[str, Any]) -> None:
    rows = record["rows"]
    say(f"Trained on {rows['train']:,} rows; kept epoch {record['best_epoch']}. Labels: " + ", ".join(record["labels"]))
    _skipped(rows["skipped"])
    names = {
        "macro_f1": "Your model",
        "baseline_macro_f1": "TF-IDF + SVM baseline",
        "starting_macro_f1": "Starting model",
    }
    scores = [(name, _points(record[key])) for key, name in names.items() if record[key] is not None]
    print_table([f"On {rows['validation']:,} validation rows", "Macro-F1"], scores)


def evaluation(result: dict[str, Any]) -> None:
    low, high = map(_points, result["macro_f1_interval"])
    say(
        f"Macro-F1 {_points(result['macro_f1'])} (95% interval {low} to {high}), "
        f"accuracy {_points(result['accuracy'])}, on {result['rows']:,} rows."
    )
    if result["unused_labels"]:
        say(f"The data has no {', '.join(result['unused_labels'])}, so the model chose among the data's labels.")
    _skipped(result["skipped"])
    say()
    print_table(
        ["Label", "Precision", "Recall", "F1", "Rows"],
        (
            [label, *(_points(row[key]) for key in ("precision", "recall", "f1")), f"{row['rows']:,}"]
            for label, row in result["classes"].items()
        ),
    )
    say()
    matrix = zip(result["labels"], result["confusion"], strict=True)
    print_table(["True \\ predicted", *result["labels"]], ([label, *counts] for label, counts in matrix))


def explanation(found: dict[str, Any]) -> None:
    grid = Table.grid(padding=(0, 1))
    for justify in ("right", "right", "left"):
        grid.add_column(justify=justify, overflow="fold")
    for line in lines(found):
        text = Text()
        for piece in line.pieces:
            shade = ",".join(str(round(255 + (channel - 255) * piece.strength)) for channel in line.colour)
            style = f"black on rgb({shade}){' underline' * (piece.strength >= STRONG)}"
            text.append(printable(piece.text), style if piece.strength > 0.15 else None)
        chosen = line.label == found["prediction"]
        grid.add_row(Text("> " * chosen + printable(line.label), "bold" * chosen), f"{line.probability:.1%}", text)
    console().print(grid) if grid.rows else say(f"Nothing to read: {found['text']}")
    say()


def inspection(result: dict[str, Any]) -> None:
    splits = list(result["splits"].values())
    labels = dict.fromkeys(label for split in splits for label in split["labels"])

    def share(split: dict[str, Any], label: str) -> str:
        return f"{split['labels'].get(label, 0):,} ({split['labels'].get(label, 0) / split['rows']:.0%})"

    rows = [
        ["Rows", *(f"{split['rows']:,}" for split in splits)],
        *([f"Label {label}", *(share(split, label) for split in splits)] for label in labels),
        ["Left out: no text", *(split["skipped"].get("no_text", 0) for split in splits)],
        ["Left out: no label", *(split["skipped"].get("no_label", 0) for split in splits)],
        *(
            [
                f"{unit.title()}: median / 95% / longest",
                *(" / ".join(map(str, split[unit].values())) for split in splits),
            ]
            for unit in ("characters", "tokens")
        ),
        ["Suggested max_length", *(split["suggested_max_length"] for split in splits)],
        *(
            [f"Texts with {name}", *(f"{split['shares'][name]:.1%}" for split in splits)]
            for name in splits[0]["shares"]
        ),
        ["Duplicate rows", *(split["duplicates"] for split in splits)],
        ["Texts with conflicting labels", *(split["conflicts"] for split in splits)],
        ["Unknown words", *(f"{split['unknown_share']:.1%}" for split in splits)],
    ]
    print_table(["", *result["splits"]], rows)
    say()
    for name, count in result["overlap"].items():
        say(f"Overlap: {count:,} rows of {name}.")
    if splits[0]["unknown_words"]:
        say("Commonest unknown words: " + ", ".join(f"{word} ({n})" for word, n in splits[0]["unknown_words"].items()))
    for conflict in splits[0]["conflict_examples"][:3]:
        say(f"Conflict ({' / '.join(conflict['labels'])}): {conflict['text'][:60]}")


def comparison(result: dict[str, Any]) -> None:
    print_table(
        ["Model", f"Macro-F1 on {result['split']}", "Parameters", "Training (s)", "Texts/s"],
        (
            [
                row["model"],
                f"{_points(row['macro_f1'])} ± {_points(row['deviation'])}",
                *(f"{row[key]:,.0f}" for key in ("parameters", "seconds", "texts_per_second")),
            ]
            for row in result["models"]
        ),
    )
    _skipped(result["skipped"])
    say(f"Convergence plot: {result['plot']}")
