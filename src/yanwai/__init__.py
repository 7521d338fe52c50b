"""Chinese sentiment models for Hugging Face. Importing the package registers them with the Auto classes."""

import os
import sys
import tempfile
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


def _is_command_line() -> bool:
    program = sys.argv[0] if sys.argv else ""
    return Path(sys.orig_argv[-len(sys.argv)] if program == "-m" else program).stem == "yanwai"


try:
    tempfile.gettempdir()
except FileNotFoundError:
    # Importing torch fails on a read-only system unless these name a folder. Predicting writes nothing to it.
    tempfile.tempdir = os.environ.setdefault("TORCHINDUCTOR_CACHE_DIR", str(Path.cwd()))

# Registering imports torch. The command line leaves it to `load`, so that help and usage errors come at once.
if not _is_command_line():
    import_module(".architectures", __name__)
