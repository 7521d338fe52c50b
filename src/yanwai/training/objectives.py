"""The losses that the trainer adds to the model's own."""

import torch
from torch import Tensor
from torch.nn import functional


def class_weights(labels: Tensor, num_labels: int, power: float) -> Tensor:
    """Weigh each class by its frequency to the minus `power`, such that the mean row weighs 1."""
    shares = as_probabilities(labels, num_labels).mean(dim=0)
    weights = torch.where(shares > 0, shares**-power, 0)
    return weights / (weights * shares).sum()


def as_probabilities(labels: Tensor, num_labels: int) -> Tensor:
    return (labels if labels.ndim == 2 else functional.one_hot(labels.long(), num_labels)).float()


def weighted_cross_entropy(
    logits: Tensor, labels: Tensor, weights: Tensor, *, gamma: float, smoothing: float
) -> Tensor:
    """Cross-entropy with class weights, label smoothing and the focal factor (1 - p)^γ of Lin et al. (2017)."""
    log_probabilities = logits.float().log_softmax(dim=1)
    targets = as_probabilities(labels, logits.shape[1]) * weights
    if smoothing:
        targets = targets.lerp(targets.mean(dim=1, keepdim=True), smoothing)
    if gamma:
        targets = targets * (1 - log_probabilities.exp()).clamp(min=1e-6) ** gamma
    return -(targets * log_probabilities).sum(dim=1).mean()


def halves_loss(attention: Tensor, first: Tensor, second: Tensor) -> Tensor:
    """In two joined texts, ask each branch to look at the one that has its label.

    Args:
        attention: (pairs, branches, 2 * time)
        first, second: (pairs, labels), each text's label probabilities
    """
    share = attention.float().chunk(2, dim=2)[0].sum(dim=2).clamp(1e-4, 1 - 1e-4)
    surprise = -torch.where(first > second, share, 1 - share).log()
    return ((first - second).square() * surprise).sum(dim=1).mean()


def similarity_loss(student: Tensor, teacher: Tensor) -> Tensor:
    """One less the alignment of two sets of features (linear CKA), which may differ in width.

    It is 0 when the student finds the same texts alike as the teacher does. Rows of zeros have no teacher.
    """
    known = teacher.any(dim=1)
    if known.sum() < 4:
        return student.new_zeros(())
    grams = []
    for features in (student[known].float(), teacher[known].float()):
        centred = functional.normalize(features - features.mean(dim=0), dim=1)
        grams.append((centred @ centred.T).triu(1).flatten())
    return 1 - functional.cosine_similarity(grams[0], grams[1], dim=0)
