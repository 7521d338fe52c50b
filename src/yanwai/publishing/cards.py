"""Model cards. They hold no training rows and no paths."""

import re
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCardData

from ..files import PathLike
from ..pages import render
from .records import read_record

PLACEHOLDER = "path/or/hub-id"

_EXAMPLES = ["房间很宽敞，但前台爱答不理", "师傅提前半小时就到了，还顺手把垃圾带走了", "会议改到周四下午三点"]
_METRICS = {"macro_f1": ("f1", "Macro-F1"), "accuracy": ("accuracy", "Accuracy")}


def model_card(model: Any, record: dict[str, Any], name: str | None = None) -> str:
    """Write the card of a model with what its record says, under its Hub id if it has one."""
    config = model.config
    results = [
        EvalResult(
            task_type="text-classification",
            dataset_type=entry["data"],
            dataset_name=entry["data"],
            dataset_split=entry["split"],
            metric_type=kind,
            metric_name=title,
            metric_value=round(entry[key], 4),
        )
        for entry in record.get("scores", ())
        for key, (kind, title) in _METRICS.items()
        if key in entry
    ]
    metadata = ModelCardData(
        language="zh",
        library_name="transformers",
        pipeline_tag="text-classification",
        license=record.get("license"),
        base_model=record.get("base_model"),
        tags=["sentiment-analysis", "yanwai", config.model_type.removeprefix("yanwai-")],
        model_name=(name or config.model_type).rpartition("/")[2],
        eval_results=results or None,
        widget=[{"text": text} for text in _EXAMPLES],
    )
    return render(
        "model_card.md",
        metadata=metadata.to_yaml(),
        title=metadata.model_name,
        source=name or PLACEHOLDER,
        config=config,
        labels=[_as_code(label) for _, label in sorted(config.id2label.items())],
        parameters=sum(parameter.numel() for parameter in model.parameters()),
        example=_EXAMPLES[0],
        record=record,
    )


def _as_code(text: str) -> str:
    """Fence a user's text, so that no Markdown or HTML in it takes effect."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    text = " ".join(text.split())
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def save_card(model: Any, folder: PathLike, name: str | None = None) -> None:
    """Give a saved model its card, unless the folder has one."""
    path = Path(folder, "README.md")
    if not path.exists():
        path.write_text(model_card(model, read_record(model), name), encoding="utf-8")
