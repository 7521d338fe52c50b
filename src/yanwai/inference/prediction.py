"""`yanwai predict`: one output row for each input row."""

from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any, Unpack

from ..errors import InputError
from ..files import PathLike
from ..limits import check_lengths
from ..progress import progress_bar
from ..tables.cells import as_text
from ..tables.columns import named_column, text_column
from ..tables.examples import check_option_names
from ..tables.reading import ReadOptions, read_table
from ..tables.table import Batch, Table
from ..tables.writing import RecordWriter, Writer, file_writer

if TYPE_CHECKING:
    from .loading import ModelSource
    from .pipeline import SentimentPipeline


def predict(
    texts: Any = None,
    *,
    input: PathLike | None = None,
    output: PathLike | Writer | None = None,
    model: "ModelSource" = "indrnn",
    evidence: bool = False,
    guard_formulas: bool = True,
    workers: int | None = None,
    device: str | None = None,
    trust_remote_code: bool = False,
    **reading: Unpack[ReadOptions],
) -> Any:
    """Add `prediction`, `confidence` and `p_<label>` to every row.

    Args:
        texts: A text, or texts, dicts, a `DataFrame` or a `Dataset`.
        input: A file to read in place of `texts`, or "-" for standard input.
        output: A file to write, in the format that its name ends in.
        evidence: Whether to add a column with the deciding words.
        guard_formulas: Whether CSV text that a spreadsheet would run gets a leading apostrophe.
        workers: Processes for a large input on a CPU. The default is one for each core, up to 8.
        **reading: How to read the input; see `ReadOptions`.

    Returns:
        The rows as a list of dicts. With `output`, the number of rows for each label, under None for rows without text.
    """
    check_option_names(reading, ReadOptions)
    if (texts is None) == (input is None):
        raise InputError("Give either texts or an input file.")
    table = read_table(input if texts is None else [texts] if isinstance(texts, str) else texts, reading)
    context = [named_column(table, name)] if (name := reading.get("context_column")) else []
    columns = [text_column(table, reading.get("text_column"), context), *context]

    kept = RecordWriter()
    opened = (
        nullcontext(output or kept)
        if output is None or isinstance(output, Writer)
        else file_writer(output, input, guard_formulas=guard_formulas)
    )
    with opened as writer:
        # All that can be refused is refused before the model is loaded.
        batches = _checked(table, columns, writer)
        total = sum(len(batch[0]) for batch in batches) if table.repeatable else None
        from .loading import load
        from .parallel import ordered_map

        classifier = load(model, device=device, trust_remote_code=trust_remote_code)
        added = _added_columns(table.columns, classifier.labels, evidence)
        writer.start(table, added)
        waiting: deque[Batch] = deque()

        def jobs() -> Iterator[list[list[str]]]:
            for batch in table.batches() if table.repeatable else batches:
                waiting.append(batch)
                yield [list(map(as_text, batch[index])) for index in columns]

        counts: Counter[str | None] = Counter(dict.fromkeys(classifier.labels, 0))
        with progress_bar("Predicting", total) as bar:
            for results in ordered_map(partial(_label, classifier, evidence), jobs(), classifier, workers):
                writer.write([*waiting.popleft(), *results])
                counts.update(results[0])
                bar.update(len(results[0]))
        writer.finish()
    return kept.records if output is None else dict(counts)


def _checked(table: Table, columns: Sequence[int], writer: Writer) -> Iterator[Batch]:
    rows = 0
    for batch in table.batches():
        for index in columns:
            check_lengths(list(map(as_text, batch[index])), rows)
        writer.survey(batch, rows)
        rows += len(batch[0])
        yield batch


def _added_columns(existing: Sequence[str], labels: Sequence[str], evidence: bool) -> dict[str, type]:
    """Name the new columns. If the input has any of the names, all get the same free number."""
    added: Mapping[str, type] = {
        "prediction": str,
        "confidence": float,
        **{f"p_{label}": float for label in labels},
        **({"evidence": str} if evidence else {}),
    }
    endings = (f"_{number}" if number > 1 else "" for number in count(1))
    ending = next(ending for ending in endings if not any(name + ending in existing for name in added))
    return {name + ending: kind for name, kind in added.items()}


def _label(classifier: "SentimentPipeline", evidence: bool, sides: list[list[str]]) -> Batch:
    words: list[Sequence[Any]] = []
    if evidence:
        from ..explanation.evidence import deciding_words

        logits, found = deciding_words(classifier, *sides)
        words = [found]
    else:
        logits = classifier.logits(*sides)
    scores, labels = classifier.activate(logits), classifier.labels
    shown = scores.astype(float).round(6)
    columns = [
        [labels[index] for index in scores.argmax(axis=1).tolist()],
        shown.max(axis=1).tolist(),
        *shown.T.tolist(),
    ]
    for row in (shown[:, 0] != shown[:, 0]).nonzero()[0]:  # NaN: nothing to read
        for column in columns:
            column[row] = None
    return [*columns, *words]
