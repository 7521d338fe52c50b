"""What `yanwai compare` can run."""

from dataclasses import dataclass, field
from typing import Any

from ..modeling import IndRNNForSequenceClassification, MPOAForSequenceClassification
from .baselines import BaselineClassifier

SVM = "svm"


@dataclass(frozen=True)
class Candidate:
    """A model, and how it departs from the settings that all share."""

    model_class: Any
    model: dict[str, Any] = field(default_factory=dict)
    tokenizer: dict[str, Any] = field(default_factory=dict)
    pretrained: bool = True


def _baseline(encoder: str, pooling: str) -> Candidate:
    return Candidate(BaselineClassifier, {"encoder": encoder, "pooling": pooling})


def _mpoa(**options: Any) -> Candidate:
    return Candidate(MPOAForSequenceClassification, options)


def _indrnn(**options: Any) -> Candidate:
    return Candidate(IndRNNForSequenceClassification, **options)


CANDIDATES = {
    "indrnn": _indrnn(),
    "mpoa": _mpoa(),
    "bilstm": _baseline("lstm", "max"),
    "gru": _baseline("gru", "max"),
    "textcnn": _baseline("convolution", "max"),
    "bilstm-attention": _baseline("lstm", "attention"),
    "bilstm-multi-head": _baseline("lstm", "multi_head"),
    "ian": _baseline("lstm", "interactive"),
    "memnet": _baseline("linear", "memory"),
    "ram": _baseline("lstm", "recurrent_memory"),
    "mpoa-no-penalty": _mpoa(penalty_weight=0.0),
    "mpoa-penalty-0.01": _mpoa(penalty_weight=0.01),
    "mpoa-penalty-0.2": _mpoa(penalty_weight=0.2),
    "mpoa-frobenius": _mpoa(penalty="frobenius"),
    "mpoa-off-diagonal": _mpoa(penalty="off_diagonal"),
    "mpoa-query": _mpoa(penalty="query"),
    "mpoa-one-branch": _mpoa(num_branches=1),
    "indrnn-one-direction": _indrnn(model={"bidirectional": False}),
    "indrnn-no-emoji": _indrnn(tokenizer={"drop_emoji": True}),
    "indrnn-keep-start": _indrnn(tokenizer={"truncation_side": "right"}),
    "indrnn-no-stop-words": _indrnn(tokenizer={"drop_stop_words": True}),
    "indrnn-no-vectors": _indrnn(pretrained=False),
}
NAMES = [SVM, *CANDIDATES]
SHORT_LIST = [SVM, "indrnn", "mpoa", "bilstm", "textcnn"]
