"""Chinese sentiment models for Hugging Face. Importing the package registers them with the Auto classes."""

import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .errors import InputError
    from .evaluation.scoring import evaluate
    from .experiments.comparison import compare
    from .experiments.inspection import inspect
    from .explanation.evidence import explain
    from .explanation.web import demo
    from .inference.loading import load
    from .inference.pipeline import SentimentPipeline
    from .inference.prediction import predict
    from .publishing.hub import push
    from .publishing.onnx_export import export
    from .training.distillation import distill
    from .training.run import train
    from .training.settings import Settings
    from .training.trainer import SentimentTrainer

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "SentimentPipeline",
    "SentimentTrainer",
    "Settings",
    "compare",
    "demo",
    "distill",
    "evaluate",
    "explain",
    "export",
    "inspect",
    "load",
    "predict",
    "push",
    "train",
]

# Each name is imported on first use, so that predicting never pays for the training libraries.
_HOMES = {
    "InputError": "errors",
    "SentimentPipeline": "inference.pipeline",
    "SentimentTrainer": "training.trainer",
    "Settings": "training.settings",
    "compare": "experiments.comparison",
    "demo": "explanation.web",
    "distill": "training.distillation",
    "evaluate": "evaluation.scoring",
    "explain": "explanation.evidence",
    "export": "publishing.onnx_export",
    "inspect": "experiments.inspection",
    "load": "inference.loading",
    "predict": "inference.prediction",
    "push": "publishing.hub",
    "train": "training.run",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'yanwai' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


# Registering imports torch. The command line leaves it to `load`, so that help and usage errors come at once.
if not (sys.argv and Path(sys.argv[0]).stem == "yanwai") and sys.orig_argv[1:3] != ["-m", "yanwai"]:
    import_module(".architectures", __name__)
