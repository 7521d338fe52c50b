"""The settings that follow from the starting model and the number of rows."""

from typing import Any

from .settings import Settings


def with_defaults(settings: Settings, model: Any, rows: int, *, trained: bool, distilling: bool = False) -> Settings:
    """Fill in what the user left open. `trained` says whether the model has learnt sentiment before."""
    if hasattr(model.base_model, "backbone"):
        return settings.filled(epochs=2 if rows >= 5000 else 4, batch_size=32, learning_rate=5e-5)
    batch_size = settings.batch_size or (32 if rows < 5000 else 64 if rows < 50_000 else 128)
    # Small data needs more passes to reach a useful number of steps.
    settings = settings.filled(batch_size=batch_size, epochs=min(max(round(600 * batch_size / rows), 6), 20))
    if trained:
        return settings.filled(
            learning_rate=2e-3, embedding_learning_rate=4e-3, word_dropout=0.1, adversarial=0.0 if distilling else 0.2
        )
    rate = 2e-3 if hasattr(model.config, "num_branches") else 1e-3
    return settings.filled(learning_rate=rate, embedding_learning_rate=rate, word_dropout=0.0, adversarial=0.0)
