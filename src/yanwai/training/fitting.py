"""One run of the trainer, from texts and targets to calibrated weights."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from transformers import EarlyStoppingCallback, PrinterCallback, TrainerCallback, TrainingArguments

from ..errors import InputError
from ..evaluation.figures import confusion_matrix, headline_figures
from ..inference.encoding import LONGEST_CUT, encode, suggested_cut
from ..inference.loading import has_bfloat16
from ..inference.pipeline import SentimentPipeline
from ..progress import progress_bar, quiet_transformers
from .batches import to_dataset
from .calibration import calibrate
from .settings import Settings
from .trainer import SentimentTrainer

_SECONDS_BETWEEN_CHECKPOINTS = 300


@dataclass
class Lesson:
    """Texts with what to learn from each: a label's id or probabilities, and perhaps a teacher's features."""

    texts: Sequence[str]
    targets: np.ndarray
    contexts: Sequence[str] | None = None
    features: np.ndarray | None = None


def fit(
    classifier: SentimentPipeline, lesson: Lesson, validation: Lesson, settings: Settings, work: Path
) -> dict[str, Any]:
    """Train in place, from the last checkpoint in `work` if there is one. Returns its part of the run's record."""
    tokenizer = classifier.tokenizer
    cut = settings.max_length or suggested_cut(encode(tokenizer, lesson.texts, lesson.contexts).lengths)
    encoded = encode(tokenizer, lesson.texts, lesson.contexts, cut)
    held_out = encode(tokenizer, validation.texts, validation.contexts, max(cut, LONGEST_CUT))
    stopping = [EarlyStoppingCallback(settings.patience)] if settings.keep_best else []
    trainer = SentimentTrainer(
        classifier.model,
        _arguments(classifier, settings, work),
        train_dataset=to_dataset(encoded, labels=lesson.targets, features=lesson.features),
        eval_dataset=to_dataset(held_out, labels=validation.targets),
        callbacks=[*stopping, _Progress()],
        settings=settings,
    )
    trainer.remove_callback(PrinterCallback)
    checkpoint, started = last_checkpoint(work), time.perf_counter()
    with quiet_transformers():
        trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))
    seconds = time.perf_counter() - started

    classifier.model = trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False).requires_grad_(True)
    classifier.device = classifier.model.device
    curves = _curves(trainer.state.log_history)
    kept = max(curves, key=lambda point: point["validation_macro_f1"]) if settings.keep_best else curves[-1]
    logits = np.nan_to_num(classifier.logits(validation.texts, validation.contexts))
    return {
        **headline_figures(confusion_matrix(validation.targets, logits.argmax(axis=1), logits.shape[1])),
        "max_length": cut,
        "best_epoch": kept["epoch"],
        "seconds": round(seconds, 1),
        "temperature": calibrate(classifier.model, logits, validation.targets),
        "curves": curves,
    }


def last_checkpoint(work: Path) -> Path | None:
    """The newest checkpoint that was written to its end. The trainer writes its state last."""
    states = [path for path in work.glob("checkpoint-*/trainer_state.json") if path.read_bytes().endswith(b"}\n")]
    return max((path.parent for path in states), key=lambda path: int(path.name.split("-")[1]), default=None)


def _arguments(classifier: SentimentPipeline, settings: Settings, work: Path) -> TrainingArguments:
    device = classifier.device
    if device.index:
        raise InputError(f"Training takes the first GPU that it sees; choose {device} with CUDA_VISIBLE_DEVICES.")
    assert settings.epochs and settings.batch_size and settings.learning_rate
    arguments = TrainingArguments(
        str(work),
        seed=settings.seed,
        num_train_epochs=settings.epochs,
        per_device_train_batch_size=settings.batch_size,
        per_device_eval_batch_size=128 if classifier.is_small else 32,
        gradient_accumulation_steps=settings.gradient_accumulation,
        learning_rate=settings.learning_rate,
        lr_scheduler_type="cosine",
        warmup_steps=min(settings.warmup, 0.99),
        weight_decay=settings.weight_decay,
        max_grad_norm=settings.max_grad_norm,
        use_cpu=device.type == "cpu",
        bf16=has_bfloat16(device),
        eval_strategy="epoch",
        save_strategy="epoch",
        logging_strategy="epoch",
        save_total_limit=2,
        load_best_model_at_end=settings.keep_best,
        metric_for_best_model="macro_f1",
        restore_callback_states_from_checkpoint=True,
        ddp_find_unused_parameters=False,
        logging_nan_inf_filter=False,
        disable_tqdm=True,
    )
    arguments._n_gpu = min(arguments.n_gpu, 1)  # several GPUs take a process each, under torchrun
    return arguments


def _curves(history: list[dict[str, float]]) -> list[dict[str, float]]:
    names = {
        "loss": "loss",
        "penalty": "penalty",
        "eval_loss": "validation_loss",
        "eval_macro_f1": "validation_macro_f1",
    }
    epochs: dict[int, dict[str, float]] = {}
    for entry in history:
        epoch = math.ceil(entry["epoch"])
        epochs.setdefault(epoch, {"epoch": epoch}).update(
            {new: entry[old] for old, new in names.items() if old in entry}
        )
    return list(epochs.values())


class _Progress(TrainerCallback):
    """A bar on a terminal, and a checkpoint every few minutes within a long epoch."""

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.bar = progress_bar("Training", state.max_steps, "steps", show=state.is_world_process_zero)
        self.bar.update(state.global_step)
        self.saved = time.monotonic()

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.bar.update()
        # Several processes would disagree about the time, and the end of an epoch has its own checkpoint.
        if args.world_size == 1 and state.epoch % 1 and time.monotonic() - self.saved > _SECONDS_BETWEEN_CHECKPOINTS:
            control.should_save = True

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.saved = time.monotonic()

    def on_evaluate(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        self.bar.set_postfix_str(f"macro-F1 {others['metrics']['eval_macro_f1']:.1%}", refresh=False)

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.bar.close()
