"""The settings of a training run, from Python or from a TOML file."""

import difflib
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self, get_type_hints

from huggingface_hub.dataclasses import type_validator

from ..errors import InputError, first_line, listing
from ..files import PathLike
from ..tables.decoding import open_text

_SHARES = ("warmup", "label_smoothing", "word_dropout", "validation_share", "teacher_weight")
_POSITIVE = ("epochs", "batch_size", "gradient_accumulation", "learning_rate", "max_length", "patience", "temperature")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to train. What is None is chosen from the data's size and the starting model; see docs/training.md."""

    seed: int = 42
    epochs: int | None = None
    batch_size: int | None = None
    gradient_accumulation: int = 1
    learning_rate: float | None = None
    embedding_learning_rate: float | None = None
    warmup: float = 0.1
    weight_decay: float = 0.01
    max_grad_norm: float = 5.0
    patience: int = 4
    keep_best: bool = True
    class_weights: float = 0.5
    focal_gamma: float = 0.0
    balanced_batches: bool = False
    label_smoothing: float = 0.0
    word_dropout: float | None = None
    adversarial: float | None = None
    pair_weight: float = 0.5
    max_length: int | None = None
    validation_share: float | None = None
    vectors: str | None = None
    max_words: int = 80_000
    min_count: int = 2
    query_words: dict[str, list[str]] = field(default_factory=dict)
    temperature: float = 1.5
    teacher_weight: float = 0.7
    feature_weight: float = 1.0
    model: dict[str, Any] = field(default_factory=dict)
    tokenizer: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_options(vars(self), get_type_hints(type(self)), "setting")
        for name, value in vars(self).items():
            if isinstance(value, int | float) and not value >= 0:
                raise InputError(f"The setting {name} cannot be negative.")
            if name in _POSITIVE and value == 0:
                raise InputError(f"The setting {name} must be above 0.")
            if name in _SHARES and value is not None and value > 1:
                raise InputError(f"The setting {name} is a share and must be between 0 and 1.")

    @classmethod
    def read(cls, config: "Settings | Mapping[str, Any] | PathLike | None" = None, **overrides: Any) -> "Settings":
        """Take settings as they are, from a dict or from a TOML file. Overrides that are not None win."""
        if isinstance(config, Settings):
            values = vars(config)
        elif config is None or isinstance(config, Mapping):
            values = dict(config or {})
        else:
            values = _read_toml(Path(config))
        values = values | {name: value for name, value in overrides.items() if value is not None}
        check_names(values, [known.name for known in fields(cls)], "setting")
        return cls(**values)

    def filled(self, **defaults: Any) -> Self:
        """Fill in the settings that are still None."""
        return replace(self, **{name: value for name, value in defaults.items() if getattr(self, name) is None})


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        with open_text(path.open("rb"), str(path)) as file:
            values = tomllib.loads("\n".join(file.read().splitlines()))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the settings in {path}: {first_line(error)}") from error
    if isinstance(values.get("vectors"), str):
        values["vectors"] = str(path.parent / Path(values["vectors"]).expanduser())
    return values


def check_names(given: Collection[str], known: Collection[str], kind: str) -> None:
    """Refuse a misspelt name, which would otherwise be ignored."""
    for name in given:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            cure = f"did you mean {close[0]!r}?" if close else f"the choices are {listing(known, 40)}."
            raise InputError(f"There is no {kind} {name!r}; {cure}")


def check_options(given: Mapping[str, Any], hints: Mapping[str, Any], kind: str) -> None:
    """Refuse unknown names and values of the wrong type."""
    check_names(given, hints, kind)
    for name, value in given.items():
        try:
            is_float = hints[name] in (float, float | None) and type(value) is int
            type_validator(name, float(value) if is_float else value, hints[name])
        except TypeError as error:
            wanted = str(hints[name].__name__ if isinstance(hints[name], type) else hints[name])
            wanted = wanted.removesuffix(" | None").removeprefix("typing.Literal")
            raise InputError(f"The {kind} {name} must be {wanted}, not {value!r}.") from error
