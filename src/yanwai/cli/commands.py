"""Each command hands its options, under the same names, to the Python function of its own name."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import yanwai

from . import options as shared

_TEXTS = Argument(metavar="[TEXT]...", help="Texts. Default: the lines on standard input.", show_default=False)


def _call(name: str, given: dict[str, Any], **replaced: Any) -> Any:
    arguments = {key: value for key, value in given.items() if key != "json"}
    return getattr(yanwai, name)(**arguments | replaced)


def _show(name: str, result: Any, as_json: bool = False) -> None:
    from . import results, terminal

    terminal.print_json(result) if as_json else getattr(results, name)(result)


def _standard_input() -> str:
    if sys.stdin is None or sys.stdin.isatty():
        raise yanwai.InputError("There is nothing to read; give texts, a file with -i, or lines on standard input.")
    return "-"


def predict(
    texts: Annotated[list[str] | None, _TEXTS] = None,
    input: Annotated[str | None, Option("--input", "-i", help="xlsx, xls, CSV, TSV, JSON, Parquet or lines.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help=".xlsx, .csv, .jsonl or .parquet.")] = None,
    model: shared.Model = "indrnn",
    evidence: Annotated[bool, Option("--evidence", help="Add a column with the deciding words.")] = False,
    guard_formulas: Annotated[bool, Option(help="In CSV, put ' before text that a spreadsheet would run.")] = True,
    workers: Annotated[int | None, Option(min=1, help="Processes for a large file. Default: one a core.")] = None,
    device: shared.Device = None,
    trust_remote_code: shared.Trust = False,
    text_column: shared.TextColumn = None,
    context_column: shared.ContextColumn = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    header: shared.Header = None,
) -> None:
    """Label texts, a file, or lines on standard input."""
    given = dict(locals())
    from ..tables.reading import SUFFIXES
    from . import terminal

    if texts and len(texts) == 1 and texts[0].lower().endswith(SUFFIXES) and Path(texts[0][-255:]).is_file():
        raise yanwai.InputError(f"{texts[0]} is a file; to label its rows, put -i before it.")
    source = input if texts or input else _standard_input()
    counts = _call("predict", given, texts=texts or None, input=source, output=output or terminal.row_writer())
    terminal.print_counts(counts)


def train(
    data: shared.Data,
    output: shared.Folder,
    from_model: shared.From = None,
    architecture: shared.Architecture = None,
    backbone: Annotated[str | None, Option(help="A Hugging Face encoder to put MPOA on.")] = None,
    validation: shared.Validation = None,
    seed: shared.Seed = None,
    config: shared.Config = None,
    resume: Annotated[bool, Option("--resume", help="Go on with the unfinished run in the folder.")] = False,
    json: shared.Json = False,
    device: shared.Device = None,
    trust_remote_code: shared.Trust = False,
    text_column: shared.TextColumn = None,
    label_column: shared.LabelColumn = None,
    context_column: shared.ContextColumn = None,
    labels: shared.Labels = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    header: shared.Header = None,
) -> None:
    """Fine-tune the bundled model on your rows, or train another."""
    _show("training", _call("train", locals()), json)


def evaluate(
    data: shared.Data,
    model: shared.Model = "indrnn",
    split: Annotated[str, Option(help="Which split of a folder to score.")] = "test",
    report: Annotated[Path | None, Option(help="An HTML page to write.")] = None,
    json: shared.Json = False,
    device: shared.Device = None,
    trust_remote_code: shared.Trust = False,
    text_column: shared.TextColumn = None,
    label_column: shared.LabelColumn = None,
    context_column: shared.ContextColumn = None,
    labels: shared.Labels = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    header: shared.Header = None,
) -> None:
    """Score a model: macro-F1, accuracy, each class, and the confusion matrix."""
    _show("evaluation", _call("evaluate", locals()), json)


def explain(
    texts: Annotated[list[str] | None, _TEXTS] = None,
    model: shared.Model = "indrnn",
    html: Annotated[Path | None, Option(help="A heat map to write.")] = None,
    json: Annotated[bool, Option("--json", help="Print JSON Lines, as a pipe gets.")] = False,
    device: shared.Device = None,
    trust_remote_code: shared.Trust = False,
) -> None:
    """Show the words behind each polarity."""
    given = dict(locals())
    from ..tables.examples import read_texts

    for explanation in _call("explain", given, texts=texts or read_texts(_standard_input(), None, None)):
        _show("explanation", explanation, json or not sys.stdout.isatty())


def inspect(
    data: shared.Data,
    model: shared.Model = "indrnn",
    json: shared.Json = False,
    trust_remote_code: shared.Trust = False,
    text_column: shared.TextColumn = None,
    label_column: shared.LabelColumn = None,
    labels: shared.Labels = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    header: shared.Header = None,
) -> None:
    """Look at labels, lengths, noise and duplicates before training."""
    _show("inspection", _call("inspect", locals()), json)


def compare(
    data: shared.Data,
    models: Annotated[str | None, Option(help="Names with commas, or all. Default: a short list.")] = None,
    seeds: Annotated[int, Option(help="Runs for each model.")] = 3,
    output: Annotated[Path, Option("--output", "-o", help="A folder for results and the plot.")] = Path(
        "yanwai-compare"
    ),
    validation: shared.Validation = None,
    config: shared.Config = None,
    json: shared.Json = False,
    device: shared.Device = None,
    text_column: shared.TextColumn = None,
    label_column: shared.LabelColumn = None,
    context_column: shared.ContextColumn = None,
    labels: shared.Labels = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    header: shared.Header = None,
) -> None:
    """Compare models, baselines and ablations over several seeds. A stopped run goes on."""
    _show("comparison", _call("compare", locals()), json)


def distill(
    data: shared.Data,
    output: shared.Folder,
    teacher: Annotated[str, Option(help="Any text-classification model: a folder or a Hub id.")],
    unlabelled: Annotated[Path | None, Option(help="More texts for the teacher to label.")] = None,
    cache: Annotated[Path | None, Option(help="A folder that keeps the teacher's outputs for later runs.")] = None,
    from_model: shared.From = None,
    architecture: shared.Architecture = None,
    validation: shared.Validation = None,
    seed: shared.Seed = None,
    config: shared.Config = None,
    json: shared.Json = False,
    device: shared.Device = None,
    trust_remote_code: shared.Trust = False,
    text_column: shared.TextColumn = None,
    label_column: shared.LabelColumn = None,
    context_column: shared.ContextColumn = None,
    labels: shared.Labels = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    header: shared.Header = None,
) -> None:
    """Train a small model from a large one. A stopped run goes on."""
    _show("training", _call("distill", locals()), json)


def push(
    model: shared.ModelArgument,
    repo: Annotated[str, Argument(metavar="REPO", help="owner/name")],
    public: Annotated[bool, Option("--public", help="Let everyone see it. Default: private.")] = False,
    trust_remote_code: shared.Trust = False,
) -> None:
    """Upload a model and its card to the Hugging Face Hub."""
    print(_call("push", locals()))


def export(model: shared.ModelArgument, output: shared.Folder, trust_remote_code: shared.Trust = False) -> None:
    """Write a small model as ONNX, with its tokenizer."""
    _call("export", locals())


def demo(
    model: shared.Model = "indrnn",
    port: Annotated[int | None, Option(min=1, max=65535, help="Default: the first free one from 7860.")] = None,
    device: shared.Device = None,
    trust_remote_code: shared.Trust = False,
) -> None:
    """Open a page on this computer for sentences and spreadsheets."""
    _call("demo", locals())


COMMANDS: list[Any] = [predict, train, evaluate, explain, inspect, compare, distill, push, export, demo]
