"""Losses: classification, and the two terms that shape the attention branches."""

import torch
from torch import Tensor
from torch.nn import functional

from .configuration_mpoa import Penalty


def classification_loss(logits: Tensor, labels: Tensor, problem_type: str | None = None) -> Tensor:
    """The loss that transformers names by `problem_type`. Single labels are ids, or probabilities for each label."""
    logits = logits.float()
    if problem_type == "multi_label_classification":
        return functional.binary_cross_entropy_with_logits(logits, labels.float())
    if problem_type == "regression" or logits.shape[1] == 1:
        return functional.mse_loss(logits, labels.float().view_as(logits))
    return functional.cross_entropy(logits, labels if labels.shape == logits.shape else labels.long().view(-1))


def binding_loss(branch_scores: Tensor, labels: Tensor) -> Tensor:
    """Ask each branch, by its attention scores alone, whether the text has its label.

    To say no, a branch must score every token low, so it can score high only where its own label shows. The penalty
    keeps branches apart, but would let any branch serve any label.
    """
    if labels.shape != branch_scores.shape:
        labels = functional.one_hot(labels.long().view(-1), branch_scores.shape[1])
    return functional.binary_cross_entropy_with_logits(branch_scores.float(), labels.float())


def orthogonal_penalty(weights: Tensor, queries: Tensor, kind: Penalty) -> Tensor:
    """Measure how much the branches overlap, as a mean over the batch.

    With A the matrix of one text's attention weights:
        cosine: the sum of squared cosines between pairs of rows
        frobenius: ‖A Aᵀ - I‖²
        off_diagonal: the same without its diagonal
        query: the sum of |cos| between pairs of queries

    Args:
        weights: (batch, branches, time), zero at padding
        queries: (branches, attention_size)
    """
    rows = (queries[None] if kind == "query" else weights).float()
    if kind in ("cosine", "query"):
        rows = functional.normalize(rows, dim=-1)
    gram = rows @ rows.transpose(1, 2)
    match kind:
        case "cosine":
            terms = gram.triu(1).square()
        case "query":
            terms = gram.triu(1).abs()
        case "off_diagonal":
            terms = 2 * gram.triu(1).square()
        case "frobenius":
            terms = (gram - torch.eye(gram.shape[1], device=gram.device)).square()
    return terms.sum(dim=(1, 2)).mean()
