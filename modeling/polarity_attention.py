"""Multi-polarity attention (Wei et al., 2020, doi 10.1016/j.neucom.2019.11.054)."""

import torch
from torch import Tensor, nn

from .layers import Projection, attend


class PolarityAttention(nn.Module):
    """One additive attention for each branch p.

    e_{t,p} = v_p · tanh(W_p h_t + b_p),   α_p = softmax_t(e_p / temperature),   c_p = Σ_t α_{t,p} h_t
    """

    initial_spread = 0.1

    def __init__(self, *, input_size: int, attention_size: int, branches: int, temperature: float) -> None:
        super().__init__()
        self.temperature = temperature
        self.keys = Projection(input_size, branches * attention_size)
        self.queries = nn.Parameter(torch.empty(branches, attention_size))

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Attend to states (time, batch, features) under a mask (time, batch).

        Returns:
            c (batch, branches, features), α (batch, branches, time), and log Σ_t exp e (batch, branches).
        """
        # tanh(x) = 2 sigmoid(2x) - 1, and sigmoid is several times faster on a CPU.
        keys = self.keys(states).mul_(2).sigmoid_().unflatten(2, self.queries.shape)
        scores = 2 * (keys * self.queries).sum(dim=-1) - self.queries.sum(dim=-1)
        contexts, weights = attend(scores / self.temperature, states, mask)
        return contexts, weights, scores.masked_fill(~mask[..., None], -1e4).logsumexp(dim=0)
