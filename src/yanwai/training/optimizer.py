"""AdamW that touches only the rows of the embedding table that a batch used."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn


class RowwiseAdamW(torch.optim.AdamW):
    """Fused AdamW, except in groups marked `rowwise`, where a row and its moments rest until it has a gradient."""

    def __init__(self, groups: list[dict[str, Any]]) -> None:
        super().__init__(groups, fused=True)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for table in group["params"] if group.get("rowwise") else ():
                if table.grad is not None:
                    self._step_rows(table, group)
                    table.grad = None
        return super().step(closure)

    def _step_rows(self, table: Tensor, group: dict[str, Any]) -> None:
        state = self.state[table]
        if not state:
            state.update(step=torch.zeros(()), exp_avg=torch.zeros_like(table), exp_avg_sq=torch.zeros_like(table))
        state["step"] += 1
        assert table.grad is not None
        sparse = table.grad.coalesce() if table.grad.is_sparse else table.grad.to_sparse(1)
        rows, gradient = sparse.indices()[0], sparse.values()
        (first, second), step = group["betas"], float(state["step"])
        mean = state["exp_avg"].index_select(0, rows).lerp_(gradient, 1 - first)
        square = state["exp_avg_sq"].index_select(0, rows).lerp_(gradient * gradient, 1 - second)
        state["exp_avg"].index_copy_(0, rows, mean)
        state["exp_avg_sq"].index_copy_(0, rows, square)
        rate = group["lr"] * (1 - second**step) ** 0.5 / (1 - first**step)
        change = mean.mul_(square.add_(group["eps"] ** 2).rsqrt_())
        table.index_copy_(0, rows, table.index_select(0, rows).sub_(change, alpha=rate))


def clip_gradients(parameters: Iterable[nn.Parameter], max_norm: float) -> Tensor:
    """`clip_grad_norm_` that also takes sparse gradients. Returns the norm before clipping."""
    gradients = []
    for parameter in parameters:
        if parameter.grad is not None:
            if parameter.grad.is_sparse:
                parameter.grad = parameter.grad.coalesce()
            gradients.append(parameter.grad.values() if parameter.grad.is_sparse else parameter.grad)
    norm = nn.utils.get_total_norm(gradients)
    if 0 < max_norm < norm:
        for gradient in gradients:
            gradient.mul_(max_norm / norm)
    return norm
