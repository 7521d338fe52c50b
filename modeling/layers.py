"""Small layers that the models share. Sequences are time-major here: (time, batch, features)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_ONEDNN_MIN_ROWS = 512
_ONEDNN_PAYS = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"


def project(inputs: Tensor, *layers: nn.Linear) -> list[Tensor]:
    """Apply each linear layer. Large inputs in inference go to oneDNN, which uses AVX-512 on AMD where MKL does not."""
    if (
        torch.is_grad_enabled()
        or torch.jit.is_tracing()
        or torch.is_autocast_enabled("cpu")
        or not (inputs.is_cpu and inputs.dtype == torch.float32 and _ONEDNN_PAYS)
        or inputs.shape[:-1].numel() < _ONEDNN_MIN_ROWS
    ):
        return [functional.linear(inputs, layer.weight, layer.bias) for layer in layers]
    # It compiles and keeps a kernel for every shape that it meets, so the rows are rounded up to a few sizes.
    rows = inputs.flatten(0, -2)
    rounded = torch.cat([rows, rows.new_zeros(-len(rows) % _ONEDNN_MIN_ROWS, rows.shape[1])])
    outputs = (
        torch.ops.mkldnn._linear_pointwise(rounded, layer.weight, layer.bias, "none", [], "") for layer in layers
    )
    return [output[: len(rows)].unflatten(0, inputs.shape[:-1]) for output in outputs]


class Projection(nn.Linear):
    """`nn.Linear` through `project`."""

    def forward(self, inputs: Tensor) -> Tensor:
        return project(inputs, self)[0]


class SequenceDropout(nn.Dropout):
    """Variational dropout: one mask for all steps of a sequence."""

    def forward(self, states: Tensor) -> Tensor:
        if not self.training or not self.p:
            return states
        return states * super().forward(torch.ones_like(states[0]))


def masked_max(states: Tensor, mask: Tensor) -> Tensor:
    """Take each feature's maximum over the real tokens, so that padding never changes a result.

    Args:
        states: (time, batch, features)
        mask: (time, batch), true at real tokens

    Returns:
        (batch, features)
    """
    # Adding is vectorised on a CPU and `masked_fill` is not.
    floor = (~mask).to(states.dtype) * (torch.finfo(states.dtype).min / 2)
    return (states + floor[..., None]).amax(dim=0)


def attend(scores: Tensor, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """Average the states of the real tokens by the softmax of their scores.

    Args:
        scores: (time, batch, heads)
        states: (time, batch, features)
        mask: (time, batch), true at real tokens

    Returns:
        The contexts (batch, heads, features) and the weights (batch, heads, time).
    """
    weights = scores.masked_fill(~mask[..., None], torch.finfo(scores.dtype).min).softmax(dim=0).permute(1, 2, 0)
    return weights @ states.transpose(0, 1), weights


def tokens_first(mask: Tensor, *, reverse: bool = False) -> Tensor:
    """Give each position a new one, such that the real tokens come first and the padding after them.

    Args:
        mask: (time, batch), true at real tokens
        reverse: Whether the real tokens are also reversed

    Returns:
        (time * batch), a permutation of the flattened positions
    """
    seen = mask.long().cumsum(dim=0)
    real = seen[-1] - seen if reverse else seen - 1
    padding = seen[-1] + (~mask).long().cumsum(dim=0) - 1
    batch = mask.shape[1]
    return (torch.where(mask, real, padding) * batch + torch.arange(batch, device=mask.device)).flatten()


def move(sequence: Tensor, places: Tensor) -> Tensor:
    """Send each (time, batch) entry to its place from `tokens_first`."""
    sources = places.scatter(0, places, torch.arange(places.shape[0], device=places.device))
    return move_back(sequence, sources)


def move_back(sequence: Tensor, places: Tensor) -> Tensor:
    """Undo `move`."""
    return sequence.flatten(0, 1).index_select(0, places).view(sequence.shape)


class MaskedRNN(nn.Module):
    """An LSTM or GRU, in one or both directions, whose states do not depend on padding.

    Each direction reads its real tokens first. Packed sequences would do the same, but leave the fused CPU kernels.
    """

    def __init__(
        self, *, input_size: int, hidden_size: int, bidirectional: bool, cell: type[nn.LSTM | nn.GRU] = nn.LSTM
    ) -> None:
        super().__init__()
        self.directions = nn.ModuleList(cell(input_size, hidden_size) for _ in range(2 if bidirectional else 1))

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        states = []
        for index, direction in enumerate(self.directions):
            places = tokens_first(mask, reverse=index == 1)
            states.append(move_back(direction(move(inputs, places))[0], places))
        return torch.cat(states, dim=-1)
