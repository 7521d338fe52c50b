"""`yanwai compare`: models, baselines and ablations on one split, over several seeds."""

import json
import shutil
import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import torch
from transformers import set_seed

from .. import __version__
from ..errors import InputError, needs_extra
from ..evaluation.figures import macro_f1
from ..evaluation.linear_baseline import linear_baseline
from ..evaluation.scoring import classify
from ..files import PathLike, staged
from ..fingerprints import fingerprint
from ..inference.loading import load, torch_device
from ..progress import progress_bar
from ..tables.examples import ExampleOptions, Examples, read_examples
from ..tables.labels import match
from ..tables.splits import DataSource, Splits, training_splits
from ..tokenization import Cleaner, YanwaiTokenizer
from ..training.defaults import with_defaults
from ..training.fitting import fit
from ..training.run import Config, lesson
from ..training.settings import Settings, check_names
from ..training.starting import new_model
from ..training.vectors import Vectors, model_vectors, read_vectors
from .candidates import CANDIDATES, NAMES, SHORT_LIST, SVM


def compare(
    data: Any,
    *,
    models: Sequence[str] | str | None = None,
    seeds: int = 3,
    output: PathLike = "yanwai-compare",
    validation: Any = None,
    config: Config = None,
    device: str | None = None,
    **reading: Unpack[ExampleOptions],
) -> dict[str, Any]:
    """Train each model on the same rows, tokens, vectors and budget, and score it on the test split if there is one.

    Args:
        models: Names from `candidates.NAMES`, or "all". The default is a short list.
        output: A folder for each run's result and for the plot. Called again, finished runs are not repeated.
        config: Settings for all models. Without `vectors`, all start from the bundled model's.
    """
    if isinstance(models, str):
        models = NAMES if models == "all" else [name.strip() for name in models.split(",")]
    names = list(dict.fromkeys(models or SHORT_LIST))
    check_names(names, NAMES, "model to compare")
    if seeds < 1:
        raise InputError("--seeds must be 1 or more.")
    with needs_extra("reports"):
        from ..evaluation.charts import convergence_chart
    settings = Settings.read(config).filled(epochs=4, learning_rate=2e-3)
    known = {field.name for entry in CANDIDATES.values() for field in fields(entry.model_class.config_class)}
    check_names(settings.model, known, "model option")
    splits = training_splits(data, validation, settings.validation_share, settings.seed, **reading)
    tables = DataSource(data).find("test")
    held_out = _in_training_labels(read_examples(tables, reading), splits.labels) if tables else splits.validation
    trial = _Trial(splits, held_out, settings, torch_device(device), Path(output).expanduser())

    runs: dict[str, list[dict[str, Any]]] = {name: [] for name in names}
    plan = [(name, seed) for seed in range(seeds) for name in names if name != SVM or seed == 0]
    with progress_bar("Comparing", len(plan), "runs") as bar:
        for name, seed in plan:
            runs[name].append(trial.result(name, settings.seed + seed))
            bar.update()
    rows = [_summary(name, results) for name, results in runs.items()]
    plot = trial.folder / f"convergence-{fingerprint(trial.identity, names, seeds)[:8]}.png"
    with staged(plot) as draft:
        convergence_chart({row["model"]: 100 * np.array(row["curve"]) for row in rows if row["curve"]}).savefig(
            draft, dpi=110
        )
    return {"split": "test" if tables else "validation", "models": rows, "plot": str(plot), "skipped": splits.skipped}


def _in_training_labels(examples: Examples, labels: list[str]) -> Examples:
    names = {label: match(label, labels) or "" for label in set(examples.labels)}
    check_names([label for label, name in names.items() if not name], labels, "training row with the test label")
    return replace(examples, labels=[names[label] for label in examples.labels])


@dataclass
class _Trial:
    """What all runs of one comparison share."""

    splits: Splits
    held_out: Examples
    settings: Settings
    device: torch.device
    folder: Path

    @cached_property
    def identity(self) -> str:
        data = [vars(rows) for rows in (self.splits.train, self.splits.validation, self.held_out)]
        return fingerprint(data, vars(self.settings), __version__)

    @cached_property
    def vectors(self) -> Vectors:
        if not self.settings.vectors:
            return model_vectors(load())
        words = YanwaiTokenizer(tokens=[]).count_words(self.splits.train.texts)
        return read_vectors(self.settings.vectors, Cleaner(), set(words), self.settings.max_words)

    def result(self, name: str, seed: int) -> dict[str, Any]:
        path = self.folder / self.identity / f"{name}-{seed}.json"
        if not path.exists():
            work = path.with_suffix("")
            with staged(path) as draft:
                draft.write_text(json.dumps(self._run_svm() if name == SVM else self._run(name, seed, work)))
            shutil.rmtree(work, ignore_errors=True)
        return json.loads(path.read_text())

    def _run_svm(self) -> dict[str, Any]:
        started = time.perf_counter()
        baseline = linear_baseline(self.splits.train)
        trained = time.perf_counter()
        return {
            "macro_f1": baseline.macro_f1(self.held_out),
            "texts_per_second": len(self.held_out) / (time.perf_counter() - trained),
            "validation_macro_f1": baseline.macro_f1(self.splits.validation),
            "parameters": int(baseline.pipeline[-1].coef_.size),
            "seconds": trained - started,
            "curve": [],
        }

    def _run(self, name: str, seed: int, work: Path) -> dict[str, Any]:
        candidate, splits = CANDIDATES[name], self.splits
        takes = {field.name for field in fields(candidate.model_class.config_class)}
        shared = {"hidden_size": 64, "embedding_size": len(next(iter(self.vectors.values())))} | self.settings.model
        settings = replace(
            self.settings,
            seed=seed,
            vectors=None,
            model={key: value for key, value in shared.items() if key in takes} | candidate.model,
            tokenizer=self.settings.tokenizer | candidate.tokenizer,
        )
        set_seed(seed)
        texts, vectors = (
            splits.train.texts + (splits.train.contexts or []),
            self.vectors if candidate.pretrained else None,
        )
        classifier = new_model(candidate.model_class, texts, splits.labels, settings, self.device, vectors)
        settings = with_defaults(settings, classifier.model, len(splits.train), trained=False)
        fitted = fit(
            classifier, lesson(splits.train, splits.labels), lesson(splits.validation, splits.labels), settings, work
        )
        started = time.perf_counter()
        outcome = classify(classifier, self.held_out)
        curve = [point["validation_macro_f1"] for point in fitted["curves"]]
        return {
            "texts_per_second": len(self.held_out) / (time.perf_counter() - started),
            "macro_f1": float(macro_f1(outcome.confusion())),
            "validation_macro_f1": max(curve),
            "parameters": classifier.model.num_parameters(),
            "seconds": fitted["seconds"],
            "curve": curve,
        }


def _summary(name: str, runs: list[dict[str, Any]]) -> dict[str, Any]:
    scores = [run["macro_f1"] for run in runs]
    means = ("macro_f1", "validation_macro_f1", "seconds", "texts_per_second")
    return {
        "model": name,
        **{key: statistics.fmean(run[key] for run in runs) for key in means},
        "deviation": statistics.stdev(scores) if len(scores) > 1 else 0.0,
        "scores": scores,
        "parameters": runs[0]["parameters"],
        "curve": list(map(statistics.fmean, zip(*(run["curve"] for run in runs), strict=False))),
    }
