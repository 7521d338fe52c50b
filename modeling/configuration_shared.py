"""What the configs of all architectures share."""

from typing import Any, ClassVar, Literal, get_args, get_origin

from transformers import PreTrainedConfig

FORMAT_VERSION = 1


class SentimentConfig(PreTrainedConfig):
    """Options of the embedding table and the classifier.

    Args:
        vocab_size: Rows of the embedding table.
        embedding_size: Width of the table, or of `inputs_embeds`.
        hidden_size: Width of the recurrent state in each direction.
        bidirectional: Whether the text is also read backwards.
        format_version: The layout of the checkpoint.
    """

    _auto_class = "AutoConfig"
    keys_to_ignore_at_inference: ClassVar[list[str]] = [
        "pooler_output",
        "hidden_states",
        "attentions",
        "evidence",
        "penalty",
        "auxiliary_loss",
    ]

    vocab_size: int = 80_000
    embedding_size: int = 300
    hidden_size: int = 128
    bidirectional: bool = True
    embedding_dropout: float = 0.2
    classifier_dropout: float = 0.5
    pad_token_id: int | None = 0
    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        # Saving records only the class that is saved, but a checkpoint must open as any of the three.
        name = type(self).__name__.removesuffix("Config")
        module = type(self).__module__.rpartition(".")[2].removeprefix("configuration_")
        self.auto_map = {
            "AutoConfig": f"configuration_{module}.{name}Config",
            "AutoModel": f"modeling_{module}.{name}Model",
            "AutoModelForSequenceClassification": f"modeling_{module}.{name}ForSequenceClassification",
        }

    @property
    def state_size(self) -> int:
        """Width of `last_hidden_state`."""
        return self.hidden_size * (2 if self.bidirectional else 1)

    def check(self) -> None:
        """Refuse what no model can be built from. Models call this, since overrides skip `__post_init__`."""
        if self.format_version > FORMAT_VERSION:
            raise ValueError(f"This checkpoint has format {self.format_version}; upgrade yanwai to open it.")
        for owner in type(self).__mro__[: type(self).__mro__.index(PreTrainedConfig)]:
            for name, hint in vars(owner).get("__annotations__", {}).items():
                if get_origin(hint) is Literal and getattr(self, name) not in get_args(hint):
                    raise ValueError(f"{name} must be one of {', '.join(get_args(hint))}, not {getattr(self, name)!r}.")
