"""Spreading batches over the cores. Threads would not do: half of the work is Python."""

import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

import torch
from torch.utils.data import DataLoader, Dataset

from ..errors import InputError
from .pipeline import SentimentPipeline

_MOST_WORKERS = 8
_BATCHES_WORTH_A_FORK = 4


class _Jobs(Dataset):
    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function = function

    def __getitem__(self, job: Any) -> Any:
        try:
            return self.function(job)
        except InputError as error:
            return error  # raised here, it would come back wrapped in a traceback


def ordered_map(
    function: Callable[[Any], Any], jobs: Iterable[Any], classifier: SentimentPipeline, workers: int | None
) -> Iterator[Any]:
    """Apply `function` in order, in forked processes that share the model where that pays."""
    remaining = iter(jobs)
    head = list(islice(remaining, _BATCHES_WORTH_A_FORK))
    workers = min(torch.get_num_threads(), _MOST_WORKERS) if workers is None else workers
    # Forking is safe on Linux alone, and a transformer keeps the cores busy by itself.
    forks = sys.platform == "linux" and classifier.is_small and classifier.device.type == "cpu"
    if not forks or workers < 2 or len(head) < _BATCHES_WORTH_A_FORK:
        yield from map(function, chain(head, remaining))
        return
    classifier.tokenizer.encode_flat(["好👍"])  # builds the dictionaries once, for all workers to share
    loader = DataLoader(
        _Jobs(function),
        batch_size=None,
        sampler=chain(head, remaining),
        num_workers=workers,
        collate_fn=lambda result: result,
        multiprocessing_context="fork",
        worker_init_fn=lambda _: signal.signal(signal.SIGINT, signal.SIG_IGN),  # type: ignore[arg-type]
        generator=torch.Generator(),
    )
    for result in loader:
        if isinstance(result, InputError):
            raise result
        yield result
