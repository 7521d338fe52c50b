"""`yanwai distill`: a small model that learns from a large one (Hinton et al., 2015)."""

from pathlib import Path
from typing import Any, Unpack

import numpy as np
from transformers.pipelines.text_classification import softmax

from ..errors import InputError, listing
from ..files import PathLike
from ..fingerprints import fingerprint
from ..inference.loading import ModelSource, load
from ..tables.examples import ExampleOptions, read_texts, text_keys
from ..tables.labels import matching_labels
from ..tables.splits import training_splits
from .defaults import with_defaults
from .fitting import Lesson
from .run import Config, run, starting_model
from .settings import Settings
from .teacher_cache import CachedTeacher, whiten
from .workspace import Workspace


def distill(
    data: Any,
    output: PathLike,
    *,
    teacher: ModelSource,
    unlabelled: Any = None,
    from_model: ModelSource | None = None,
    architecture: str | None = None,
    validation: Any = None,
    seed: int | None = None,
    config: Config = None,
    cache: PathLike | None = None,
    device: str | None = None,
    trust_remote_code: bool = False,
    **reading: Unpack[ExampleOptions],
) -> dict[str, Any]:
    """Train a small model on labels and on a teacher's outputs. A stopped run goes on when it is called again.

    Args:
        teacher: Any text-classification model that has the data's labels.
        unlabelled: More texts for the teacher to label: a file or a list.
        cache: A folder that keeps the teacher's outputs for later runs. By default they go when the run ends.

    The other arguments and the result are those of `train`.
    """
    settings = Settings.read(config, seed=seed)
    workspace = Workspace(output, resume=True)
    splits = training_splits(data, validation, settings.validation_share, settings.seed, **reading)
    extra = [] if unlabelled is None else read_texts(unlabelled, reading.get("text_column"), reading.get("encoding"))
    taken = {"", *text_keys(splits.train.texts), *text_keys(splits.validation.texts)}
    extra = list({key: text for key, text in zip(text_keys(extra), extra, strict=True) if key not in taken}.values())

    expert = load(teacher, device=device, trust_remote_code=trust_remote_code)
    names = matching_labels(splits.labels, expert.labels)
    if not names:
        raise InputError(
            f"The teacher's labels ({listing(expert.labels)}) lack some of the data's ({listing(splits.labels)}); "
            "rename the data's with --labels, or train the teacher on them first."
        )
    columns = [expert.labels.index(names[label]) for label in splits.labels]
    ask = CachedTeacher(expert, Path(cache) if cache else workspace.work / "teacher")
    labelled = splits.train
    texts, contexts = labelled.texts + extra, labelled.contexts and labelled.contexts + [""] * len(extra)

    def make_lesson() -> Lesson:
        logits, features = ask(texts, contexts)
        targets = softmax(np.nan_to_num(logits[:, columns]) / settings.temperature)
        truth = np.eye(len(columns))[labelled.ids(splits.labels)]
        targets[: len(truth)] += (1 - settings.teacher_weight) * (truth - targets[: len(truth)])
        return Lesson(texts, targets, contexts, whiten(np.nan_to_num(features)))

    student, start = starting_model(splits, texts, settings, from_model, architecture, None, device, trust_remote_code)
    settings = with_defaults(settings, student.model, len(texts), trained=start is not None, distilling=True)
    facts = {"teacher": ask.name, "unlabelled_texts": len(extra), "unlabelled_fingerprint": fingerprint(extra)}
    return run(student, start, splits, settings, workspace, make_lesson, distilled=facts)
