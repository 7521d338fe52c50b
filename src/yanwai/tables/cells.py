"""Single values on their way in and out."""

import datetime
import json
import math
from typing import Any

from ..tokenization.cleaning import as_text

__all__ = ["as_text", "encodable", "json_line", "written"]


def _plain(value: Any) -> Any:
    """Give a value that JSON has no type for in one that it has."""
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value


_ENCODERS = [json.JSONEncoder(ensure_ascii=escape, allow_nan=False, default=_plain).encode for escape in (False, True)]


def json_line(value: Any, ascii_only: bool = False) -> str:
    """Strict JSON, in which NaN is null."""
    try:
        return _ENCODERS[ascii_only](value)
    except ValueError:
        return _ENCODERS[ascii_only](_finite(value))


def written(value: Any) -> str:
    """A value as the text of a cell."""
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, dict | list | tuple):
        return json_line(value)
    return _plain(value) if isinstance(value, bytes) else str(value)


def encodable(text: str) -> str:
    """Spell out lone surrogates, which JSON can carry and UTF-8 cannot."""
    return text.encode(errors="backslashreplace").decode()
