"""Opening a model by its bundled name, its folder or its Hub id."""

import copy
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from ..architectures import SMALL
from ..errors import InputError, first_line, listing
from ..progress import quiet_transformers
from .pipeline import SentimentPipeline, as_pipeline

BUNDLED = Path(__file__).parents[1] / "bundled"

ModelSource = str | os.PathLike[str] | SentimentPipeline


def load(
    model: ModelSource = "indrnn", *, device: str | None = None, trust_remote_code: bool = False, **options: Any
) -> SentimentPipeline:
    """Open a text-classification model as a pipeline.

    Args:
        model: "indrnn" or "mpoa" for a bundled model, a folder, or a Hub id. A pipeline is returned as it is, or
            copied if `device` names another than its own.
        device: A torch device such as "cuda". The default is the CPU.
        trust_remote_code: Whether code that comes with the model may run. yanwai's own checkpoints need none.
        **options: For `from_pretrained` of both the model and the tokenizer, such as `revision` or `token`.
    """
    target = torch_device(device)
    if isinstance(model, SentimentPipeline):
        if device is None or target == model.model.device:
            return model
        return as_pipeline(copy.deepcopy(model.model), model.tokenizer, target)
    source, dtype = locate(model), options.pop("dtype", torch.float32)
    with opening(model):
        network, report = AutoModelForSequenceClassification.from_pretrained(
            source,
            trust_remote_code=trust_remote_code,
            use_safetensors=True,
            output_loading_info=True,
            dtype=dtype,
            **options,
        )
    tokenizer = load_tokenizer(model, trust_remote_code=trust_remote_code, **options)
    if report["missing_keys"]:
        raise InputError(
            f"{model} is not a trained classifier: it lacks {listing(sorted(report['missing_keys']), 3)}. "
            "An encoder goes to `yanwai train --backbone`."
        )
    return as_pipeline(network, tokenizer, target)


def load_tokenizer(model: ModelSource, **options: Any) -> Any:
    if isinstance(model, SentimentPipeline):
        return model.tokenizer
    source = locate(model)
    with opening(model):
        tokenizer = AutoTokenizer.from_pretrained(source, **options)
    if not hasattr(tokenizer, "encode_flat"):
        tokenizer.truncation_side = "left"  # the verdict tends to stand at the end
    return tokenizer


def locate(model: str | os.PathLike[str]) -> str:
    """Give the folder or the Hub id. What cannot be an id is refused without asking the network."""
    if isinstance(model, str) and model in SMALL:
        if Path(model, "config.json").exists():
            raise InputError(f"{model!r} names both a bundled model and a folder here; write ./{model} for the folder.")
        return str(BUNDLED / model)
    name, path = os.fspath(model), Path(model).expanduser()
    if path.is_dir():
        if not (path / "config.json").exists():
            raise InputError(
                f"{name} holds no model: config.json is missing. Unfinished training goes on with --resume."
            )
        return str(path)
    if not isinstance(model, str) or path.exists() or name.startswith((".", "/", "~")) or name.count("/") != 1:
        raise InputError(f"There is no model folder {name}; give indrnn, mpoa, a folder, or a Hub id like owner/name.")
    return name


@contextmanager
def opening(model: object) -> Iterator[None]:
    """Load quietly, and say in one line why a model does not open."""
    try:
        with quiet_transformers():
            yield
    except SafetensorError as error:
        raise InputError(f"The weights of {model} are cut short or damaged; copy or download them again.") from error
    except Exception as error:  # the libraries raise anything from OSError to a bare Exception for a damaged file
        if "trust_remote_code" in str(error):
            raise InputError(f"{model} needs its own code to run; pass --trust-remote-code if you trust it.") from error
        raise InputError(f"Cannot open the model {model}: {first_line(error)}") from error


def torch_device(name: str | None) -> torch.device:
    """Give the device, after checking that this machine has it."""
    try:
        return torch.empty(0, device=name or "cpu").device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"The device {name!r} cannot be used: {first_line(error)}") from error


def has_bfloat16(device: torch.device) -> bool:
    """Whether the device computes in bfloat16 natively. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
