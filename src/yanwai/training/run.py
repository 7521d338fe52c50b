"""`yanwai train`: from a user's labelled rows to a saved model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any, Unpack

from transformers import set_seed

from .. import __version__
from ..architectures import SMALL
from ..errors import InputError
from ..evaluation.linear_baseline import linear_baseline
from ..evaluation.scoring import score
from ..files import PathLike
from ..fingerprints import fingerprint, weights_fingerprint
from ..inference.loading import ModelSource, load, torch_device
from ..inference.pipeline import SentimentPipeline
from ..tables.examples import ExampleOptions, Examples
from ..tables.labels import matching_labels
from ..tables.splits import Splits, training_splits
from .adapting import adapt
from .defaults import with_defaults
from .fitting import Lesson, fit
from .settings import Settings, check_names
from .starting import backbone_model, new_model
from .workspace import Workspace

Config = Settings | Mapping[str, Any] | PathLike | None

_LIBRARIES = ("torch", "transformers", "datasets", "accelerate", "rjieba", "opencc")
_BASELINE_ROWS = 200_000


def train(
    data: Any,
    output: PathLike,
    *,
    from_model: ModelSource | None = None,
    architecture: str | None = None,
    backbone: str | None = None,
    validation: Any = None,
    seed: int | None = None,
    config: Config = None,
    resume: bool = False,
    device: str | None = None,
    trust_remote_code: bool = False,
    **reading: Unpack[ExampleOptions],
) -> dict[str, Any]:
    """Train a classifier, save it in `output`, and return the run's record.

    Args:
        data: A file, a folder of splits, a Hub data set id, a `Dataset`, a `DataFrame` or a list of dicts.
        output: A new or empty folder.
        from_model: The model to fine-tune. The default is the bundled MPOA, which fine-tunes best.
        architecture: "indrnn" or "mpoa", to start from nothing.
        backbone: A Hugging Face encoder, to train MPOA on top of it.
        validation: Rows to choose the best epoch on. The default is the folder's, or a share of `data`.
        seed: Overrules the seed of `config`.
        config: `Settings`, a dict of them, or a TOML file.
        resume: Whether to go on with an unfinished run in `output`.
        **reading: How to read the files; see `ExampleOptions`.
    """
    settings = Settings.read(config, seed=seed)
    workspace = Workspace(output, resume=resume)
    splits = training_splits(data, validation, settings.validation_share, settings.seed, **reading)
    classifier, start = starting_model(
        splits, splits.train.texts, settings, from_model, architecture, backbone, device, trust_remote_code
    )
    settings = with_defaults(settings, classifier.model, len(splits.train), trained=start is not None)
    return run(classifier, start, splits, settings, workspace, lambda: lesson(splits.train, splits.labels))


def lesson(examples: Examples, labels: list[str]) -> Lesson:
    return Lesson(examples.texts, examples.ids(labels), examples.contexts)


def starting_model(
    splits: Splits,
    texts: Sequence[str],
    settings: Settings,
    from_model: ModelSource | None,
    architecture: str | None,
    backbone: str | None,
    device: str | None,
    trust_remote_code: bool,
) -> tuple[SentimentPipeline, SentimentPipeline | None]:
    """Give the model to train, and the trained model that it was made from if there is one."""
    if from_model is not None and (architecture or backbone):
        raise InputError("--from goes on from a trained model, so it cannot stand with --architecture or --backbone.")
    if architecture:
        check_names(
            [architecture], ["mpoa"] if backbone else SMALL, "architecture" + " for a backbone" * bool(backbone)
        )
    set_seed(settings.seed)
    if backbone:
        return backbone_model(backbone, splits.labels, settings, torch_device(device), trust_remote_code), None
    if architecture:
        texts = [*texts, *(splits.train.contexts or ())]
        return new_model(SMALL[architecture], texts, splits.labels, settings, torch_device(device)), None
    start = load("mpoa" if from_model is None else from_model, device=device, trust_remote_code=trust_remote_code)
    return adapt(start, splits.train, splits.labels, settings), start


def run(
    classifier: SentimentPipeline,
    start: SentimentPipeline | None,
    splits: Splits,
    settings: Settings,
    workspace: Workspace,
    make_lesson: Callable[[], Lesson],
    **facts: Any,
) -> dict[str, Any]:
    """Fit, score beside the baselines, and save. `facts` go into the record, and tell this run from another."""
    shown = asdict(settings) | {"vectors": settings.vectors and Path(settings.vectors).name}
    data = fingerprint(vars(splits.train), vars(splits.validation))
    origin = start and weights_fingerprint(start.model)
    workspace.begin(fingerprint(data, shown, classifier.model.config.to_json_string(), origin, facts))
    fitted = fit(classifier, make_lesson(), lesson(splits.validation, splits.labels), settings, workspace.work)

    baseline = linear_baseline(splits.train.sample(_BASELINE_ROWS))
    comparable = start is not None and matching_labels(splits.labels, start.labels)
    record = {
        "architecture": classifier.model.config.model_type,
        "labels": splits.labels,
        "baseline_macro_f1": baseline.macro_f1(splits.validation),
        "starting_macro_f1": score(start, splits.validation)["macro_f1"] if start and comparable else None,
        "scores": [{"data": "custom", "split": "validation"} | {key: fitted[key] for key in ("macro_f1", "accuracy")}],
        "rows": {"train": len(splits.train), "validation": len(splits.validation), "skipped": splits.skipped},
        "fine_tuned": start is not None,
        "seed": settings.seed,
        "settings": shown,
        "data_fingerprint": data,
        "weights_fingerprint": weights_fingerprint(classifier.model),
        "versions": {"yanwai": __version__} | {name: version(name) for name in _LIBRARIES},
        **facts,
        **fitted,
    }
    workspace.finish(classifier, record)
    return record
