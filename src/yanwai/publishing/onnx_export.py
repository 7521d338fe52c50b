"""`yanwai export`: a small model as ONNX, for runtimes without torch."""

import copy
import warnings
from typing import Any

import torch
from torch import Tensor, nn

from ..errors import InputError, needs_extra
from ..files import PathLike, staged
from ..inference.loading import ModelSource, load
from ..inference.pipeline import SentimentPipeline
from ..modeling.recurrence import Recurrence

_TOLERANCE = 1e-4
_PROBES = ["好", "房间很宽敞，但前台爱答不理", "说不上喜欢，也不讨厌。" * 5]


def export(model: ModelSource, output: PathLike, *, trust_remote_code: bool = False) -> None:
    """Write `model.onnx`, the config and the tokenizer into a new folder, after checking the graph against torch."""
    with needs_extra("onnx"):
        import onnx  # noqa: F401
        import onnxruntime
    with staged(output, folder=True) as draft:
        classifier = load(model, trust_remote_code=trust_remote_code)
        if not classifier.is_small:
            raise InputError("Only IndRNN and MPOA models are exported; make one from this with `yanwai distill`.")
        draft.mkdir()
        _write_graph(classifier, str(draft / "model.onnx"))
        inputs = classifier.tokenizer(_PROBES, padding=True, return_tensors="np")
        (logits,) = onnxruntime.InferenceSession(draft / "model.onnx").run(None, dict(inputs))
        if not abs(logits - classifier.logits(_PROBES)).max() < _TOLERANCE:
            raise InputError("The exported graph does not give the model's logits; upgrade onnx and onnxruntime.")
        classifier.tokenizer.save_pretrained(draft)
        classifier.model.config.save_pretrained(draft)


def _write_graph(classifier: SentimentPipeline, path: str) -> None:
    model = copy.deepcopy(classifier.model).cpu().eval()
    for layer in model.modules():
        if isinstance(getattr(layer, "recurrence", None), Recurrence):
            layer.recurrence = _AsRNN(layer.recurrence.memory.detach())
    inputs = classifier.tokenizer(_PROBES[:2], padding=True, return_tensors="pt")
    axes = {0: "batch", 1: "tokens"}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # The newer exporter unrolls a recurrent layer to one fixed length.
        torch.onnx.export(
            _Logits(model).eval(),
            (inputs["input_ids"], inputs["attention_mask"]),
            path,
            dynamo=False,
            opset_version=17,
            input_names=["input_ids", "attention_mask"],
            output_names=["logits"],
            dynamic_axes={"input_ids": axes, "attention_mask": axes, "logits": {0: "batch"}},
        )


class _Logits(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        return self.model(input_ids, attention_mask).logits


class _AsRNN(nn.Module):
    """The IndRNN's recurrence as a ReLU RNN with a diagonal matrix, since ONNX has an operator for that."""

    def __init__(self, memory: Tensor) -> None:
        super().__init__()
        directions, size = memory.shape
        self.rnn = nn.RNN(directions * size, size, nonlinearity="relu", bias=False, bidirectional=directions == 2)
        selections = torch.eye(directions * size).split(size)
        weights: dict[str, Tensor] = {}
        for ending, selection, weight in zip(("", "_reverse"), selections, memory, strict=False):
            weights |= {f"weight_ih_l0{ending}": selection, f"weight_hh_l0{ending}": weight.diag()}
        self.rnn.load_state_dict(weights)

    def forward(self, drive: Tensor) -> Tensor:
        return self.rnn(drive)[0]
