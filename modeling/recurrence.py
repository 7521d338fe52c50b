"""The element-wise recurrence of the IndRNN (Li et al., 2018), with its own backward pass."""

from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable


def _steps(sequence: Tensor, direction: int) -> tuple[Tensor, ...]:
    steps = sequence[:, :, direction].unbind()
    return steps[::-1] if direction else steps


def _by_direction(sequence: Tensor, memory: Tensor) -> Tensor:
    return sequence.unflatten(2, memory.shape)


class _Scan(torch.autograd.Function):
    """Two in-place operations a step each way, where autograd would record a graph and copy for every step."""

    @staticmethod
    def forward(context: Any, drive: Tensor, memory: Tensor) -> Tensor:
        for direction, weight in enumerate(memory):
            steps = _steps(_by_direction(drive, memory), direction)
            steps[0].relu_()
            for before, now in pairwise(steps):
                now.addcmul_(before, weight).relu_()
        context.mark_dirty(drive)
        context.save_for_backward(drive, memory)
        return drive

    @staticmethod
    @once_differentiable
    def backward(context: Any, incoming: Tensor) -> tuple[Tensor, Tensor]:
        states, memory = context.saved_tensors
        states = _by_direction(states, memory)
        active = states.sign()
        gradient = _by_direction(incoming, memory) * active
        carried = active.mul_(memory)
        to_memory = []
        for direction in range(len(memory)):
            steps, factors = _steps(gradient, direction), _steps(carried, direction)
            for index in range(len(steps) - 2, -1, -1):
                steps[index].addcmul_(steps[index + 1], factors[index])
            now, before = (slice(-1), slice(1, None)) if direction else (slice(1, None), slice(-1))
            to_memory.append((gradient[now, :, direction] * states[before, :, direction]).sum(dim=(0, 1)))
        return gradient.flatten(2), torch.stack(to_memory)


class Recurrence(nn.Module):
    """h_t = relu(a_t + u ⊙ h_{t-1}), with u = sigmoid(weight) and one u for each neuron.

    With two directions, the second half of the features runs from the end to the start.
    """

    initial_spread = 1.5  # from neurons that forget at once to some that hold a clause

    def __init__(self, *, hidden_size: int, bidirectional: bool) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(2 if bidirectional else 1, hidden_size))

    @property
    def memory(self) -> Tensor:
        """u, of shape (directions, hidden). A neuron near 1 remembers long."""
        return self.weight.sigmoid()

    def forward(self, drive: Tensor) -> Tensor:
        """Turn a, of shape (time, batch, directions * hidden), into h, in place."""
        return _Scan.apply(drive, self.memory.to(drive.dtype))
