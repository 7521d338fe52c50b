"""Short digests that tell whether data or weights are the same as before."""

import hashlib
import json
from typing import Any

import torch


def fingerprint(*values: Any) -> str:
    """Digest anything that JSON can hold."""
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:16]


def weights_fingerprint(model: torch.nn.Module) -> str:
    digest = hashlib.sha256()
    for _, tensor in sorted(model.state_dict().items()):
        digest.update(tensor.detach().cpu().contiguous().view(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()[:16]
