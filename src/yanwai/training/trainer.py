"""The `Trainer` subclass."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from datasets import Dataset
from torch import Tensor, nn
from torch.utils.data import DataLoader
from transformers import EvalPrediction, Trainer, TrainingArguments

from ..errors import InputError
from ..files import saving_weights
from ..publishing.cards import model_card
from .batches import LengthBuckets, RowStore
from .metric import MacroF1
from .objectives import as_probabilities, class_weights, halves_loss, similarity_loss, weighted_cross_entropy
from .optimizer import RowwiseAdamW, clip_gradients
from .settings import Settings

# Layers that start from nothing need a higher rate than a pretrained encoder can stand.
_HEAD_RATE_FACTOR = 20
_ROWS_FOR_A_PAIR = 8


class SentimentTrainer(Trainer):
    """A `Trainer` with length buckets, row-wise embedding updates and the losses for imbalance and distilling.

    The data sets hold `input_ids` and `labels`, which are ids or probabilities, and may hold a teacher's `features`.
    The schedule, batch size and learning rate come from `args`, and all that `args` has no name for from `settings`.
    """

    model: Any

    def __init__(
        self,
        model: nn.Module,
        args: TrainingArguments | None = None,
        *others: Any,
        settings: Settings | None = None,
        **options: Any,
    ) -> None:
        options.setdefault("compute_metrics", self._score)
        super().__init__(model, args, *others, **options)
        self.settings = settings or Settings()
        self.label_smoother = None  # it would drop the model's penalty, so `compute_loss` smooths instead
        self._class_weights = torch.ones(self.model.config.num_labels)
        self._penalties: list[Tensor] = []
        self._table = None if hasattr(self.model.base_model, "backbone") else self.model.get_input_embeddings()
        if self._table is None:
            self.model.base_model.freeze_lower_layers()
        elif self.settings.embedding_learning_rate == 0:
            self._table.requires_grad_(False)

    def train(self, *arguments: Any, **options: Any) -> Any:
        if self._table is None:
            return super().train(*arguments, **options)
        # Sparse gradients are for this run only: the stock optimizers refuse them, and so does NCCL.
        self.create_optimizer()
        is_rowwise = isinstance(getattr(self.optimizer, "optimizer", self.optimizer), RowwiseAdamW)
        self._table.sparse = is_rowwise and self.args.device.type == "cpu" and self.args.world_size == 1
        try:
            return super().train(*arguments, **options)
        finally:
            self._table.sparse = False

    def get_train_dataloader(self) -> DataLoader:
        rows, settings = self._store(self.train_dataset), self.settings
        power = 0 if settings.balanced_batches else settings.class_weights
        self._class_weights = class_weights(rows.values["labels"], self.model.config.num_labels, power)
        size = self._train_batch_size
        order = LengthBuckets(rows, batch_size=size, seed=self.args.seed, balanced=settings.balanced_batches)
        return self.accelerator.prepare(DataLoader(rows, size, sampler=order, collate_fn=dict))

    def get_eval_dataloader(self, eval_dataset: Any = None) -> DataLoader:
        if eval_dataset is None or isinstance(eval_dataset, str):
            eval_dataset = self.eval_dataset[eval_dataset] if eval_dataset else self.eval_dataset  # type: ignore[index]
        rows = self._store(eval_dataset)
        order = np.argsort(rows.encoded.lengths, kind="stable").tolist()
        return self.accelerator.prepare(DataLoader(rows, self.args.eval_batch_size, sampler=order, collate_fn=dict))

    def _store(self, dataset: Any) -> RowStore:
        rows = dataset if isinstance(dataset, Dataset) else Dataset.from_list([dict(row) for row in dataset])
        return RowStore(rows, self.model.config.pad_token_id or 0)

    def create_optimizer(self, model: nn.Module | None = None) -> torch.optim.Optimizer:
        if self.optimizer is None:
            rate = self.args.learning_rate
            groups: dict[tuple[float, float, bool], list[nn.Parameter]] = {}
            for name, parameter in self.model.named_parameters():
                decay = self.args.weight_decay if parameter.ndim > 1 and "recurrence" not in name else 0.0
                if self._table is None:
                    key = (rate if ".backbone." in name else rate * _HEAD_RATE_FACTOR, decay, False)
                elif parameter is self._table.weight:
                    key = (self.settings.embedding_learning_rate or rate, 0.0, True)
                else:
                    key = (rate, decay, False)
                if parameter.requires_grad:
                    groups.setdefault(key, []).append(parameter)
            self.optimizer = RowwiseAdamW(
                [
                    {"params": parameters, "lr": rate, "weight_decay": decay, "rowwise": rowwise}
                    for (rate, decay, rowwise), parameters in sorted(groups.items(), key=lambda item: item[0][2])
                ]
            )
        return self.optimizer

    def compute_loss(
        self, model: nn.Module, inputs: dict[str, Any], return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        inputs = dict(inputs)
        features = inputs.pop("features", None)
        pairs: Tensor | float = 0.0
        if model.training and self._table is not None:
            pairs = self._pair_loss(inputs)
            inputs = self._perturb(self._table, inputs)
        outputs = model(**inputs)
        loss = self._classification_loss(outputs, inputs["labels"]) + outputs.get("auxiliary_loss", 0) + pairs
        if features is not None and self.settings.feature_weight:
            loss = loss + self.settings.feature_weight * similarity_loss(outputs["pooler_output"], features)
        if model.training and "penalty" in outputs:
            self._penalties.append(outputs["penalty"])
        return (loss, outputs) if return_outputs else loss

    def _classification_loss(self, outputs: Any, labels: Tensor) -> Tensor:
        return weighted_cross_entropy(
            outputs["logits"],
            labels,
            self._class_weights.to(labels.device),
            gamma=self.settings.focal_gamma,
            smoothing=self.settings.label_smoothing or self.args.label_smoothing_factor,
        )

    def _pair_loss(self, inputs: dict[str, Any]) -> Tensor | float:
        """Join some of the batch's texts two by two. On single texts, the LSTM spreads a feeling over every token."""
        config, count = self.model.config, max(1, len(inputs["labels"]) // _ROWS_FOR_A_PAIR)
        is_bound = getattr(config, "branch_count", None) == config.num_labels
        if not (is_bound and self.settings.pair_weight and len(inputs["labels"]) > 1):
            return 0.0
        # The padding between the two is skipped like any other.
        joined = {name: inputs[name][: 2 * count].reshape(count, -1) for name in ("input_ids", "attention_mask")}
        targets = as_probabilities(inputs["labels"][: 2 * count], config.num_labels)
        (attention,) = self.model(**joined, output_attentions=True).attentions
        return self.settings.pair_weight * halves_loss(attention, targets[::2], targets[1::2])

    def _perturb(self, table: nn.Embedding, inputs: dict[str, Any]) -> dict[str, Any]:
        """Blank some words, and push the rest where the loss rises fastest (Miyato et al., 2017)."""
        dropout, push = self.settings.word_dropout, self.settings.adversarial
        if not dropout and not push:
            return inputs
        embeddings = table(inputs.pop("input_ids").T).transpose(0, 1)  # time-major in memory, as the models want it
        if dropout:
            embeddings = embeddings * (torch.rand_like(embeddings[..., :1]) >= dropout)
        if push:
            probe = embeddings.detach().requires_grad_()
            outputs = self.model(inputs_embeds=probe, attention_mask=inputs["attention_mask"])
            (slope,) = torch.autograd.grad(self._classification_loss(outputs, inputs["labels"]), probe)
            step = push * probe.detach().norm(dim=2)[inputs["attention_mask"].bool()].mean()
            embeddings = embeddings + slope * (step / slope.norm(dim=(1, 2), keepdim=True).clamp(min=1e-12))
        return inputs | {"inputs_embeds": embeddings}

    def _clip_grad_norm(self, model: nn.Module) -> Tensor:
        self.accelerator.unscale_gradients()
        parameters = [parameter for group in self.optimizer.param_groups for parameter in group["params"]]  # type: ignore[union-attr]
        norm = clip_gradients(parameters, self.args.max_grad_norm)
        if not norm.isfinite() and not self.args.fp16:  # a loss scaler overflows on purpose
            raise InputError(f"The loss diverged at step {self.state.global_step + 1}; lower learning_rate.")
        return norm

    def _get_grad_norm(self, model: nn.Module, grad_norm: Any = None) -> Any:
        return self._clip_grad_norm(model) if grad_norm is None else grad_norm

    def _save_checkpoint(self, model: nn.Module, trial: Any) -> None:
        with saving_weights(self.args.output_dir or "."):
            super()._save_checkpoint(model, trial)

    def floating_point_ops(self, inputs: dict[str, Any]) -> int:
        return 0  # the estimate is for transformers, and counts the parameters at every step

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        if "loss" in logs and self._penalties:
            logs["penalty"] = torch.stack(self._penalties).mean().item()
            self._penalties.clear()
        super().log(logs, start_time)

    def _score(self, found: EvalPrediction) -> dict[str, float]:
        labels = np.asarray(found.label_ids)
        metric = MacroF1(keep_in_memory=True, cache_dir=str(Path(self.args.output_dir or ".", ".metric")))
        references = labels.argmax(axis=1) if labels.ndim == 2 else labels
        return metric.compute(predictions=np.asarray(found.predictions).argmax(axis=1), references=references)

    def create_model_card(self, *arguments: Any, **options: Any) -> None:
        """Write yanwai's card, with the score of the weights that are kept."""
        scored = [entry for entry in self.state.log_history if "eval_macro_f1" in entry]
        step = self.state.best_global_step if self.args.load_best_model_at_end else self.state.global_step
        scores = [
            {
                "data": "custom",
                "split": "validation",
                **{name: entry[f"eval_{name}"] for name in ("macro_f1", "accuracy")},
            }
            for entry in scored
            if entry["step"] == step
        ]
        if self.is_world_process_zero():
            card = model_card(self.model, {"scores": scores[-1:]}, self.hub_model_id)
            Path(self.args.output_dir or ".", "README.md").write_text(card, encoding="utf-8")
