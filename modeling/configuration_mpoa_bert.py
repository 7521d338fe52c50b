"""Options of MPOA on a pretrained encoder."""

from typing import Any

from .configuration_mpoa import MPOAConfig


class MPOABertConfig(MPOAConfig):
    """Options of `MPOABertModel`, beside those of `MPOAConfig`.

    Args:
        encoder: The encoder's whole config, so that the checkpoint needs nothing else.
        use_lstm: Whether a BiLSTM stands between the encoder and the attention.
        frozen_layers: How many lower layers of the encoder stay fixed, along with its embeddings.
            0 trains all of it, and its depth or more trains none.
    """

    model_type = "yanwai-mpoa-bert"

    encoder: dict[str, Any] | None = None
    use_lstm: bool = False
    frozen_layers: int = 0
    embedding_dropout: float = 0.0
    hidden_dropout: float = 0.1
    classifier_dropout: float = 0.1

    @property
    def state_size(self) -> int:
        return super().state_size if self.use_lstm else self.embedding_size
