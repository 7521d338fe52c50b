"""From bytes to text."""

import codecs
import io
from itertools import islice
from math import inf
from typing import Any, TextIO

import charset_normalizer

from ..errors import InputError

_ENCODINGS = ["utf_8", "gb18030", "cp950", "utf_16"]
_SAMPLE_BYTES = 1 << 16
_SAMPLE_LINES = 1000


def open_text(stream: Any, name: str, encoding: str | None = None) -> TextIO:
    """Read a binary stream as text, without a BOM and with its line ends untouched."""
    try:
        codec = codecs.lookup(encoding or _detect(_sample(stream), name)).name
        return io.TextIOWrapper(stream, {"utf-8": "utf-8-sig", "big5": "cp950"}.get(codec, codec), newline="")
    except LookupError as error:
        raise InputError(f"There is no encoding {encoding!r}; try utf-8, gb18030, big5 or utf-16.") from error


def _detect(sample: bytes, name: str) -> str:
    # With any threshold, the library refuses some real files for looking messy.
    found = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
    # Other encodings are almost never valid UTF-8, while a short UTF-8 text is often valid in them.
    best = min(found, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if best is None:
        raise InputError(f"{name} is not text in UTF-8, GB18030, Big5 or UTF-16; name its encoding with --encoding.")
    return "utf_8" if "utf_8" in best.could_be_from_charset else best.encoding


def _sample(stream: Any) -> bytes:
    """Some bytes that end where a character does, and that are not all ASCII if the file has others."""
    if stream.seekable():
        start = stream.tell()
        head = stream.read(_SAMPLE_BYTES)
        if len(head) == _SAMPLE_BYTES and not head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            stream.seek(start)
            head = b"".join(islice((line for line in stream if not line.isascii()), _SAMPLE_LINES))
        whole = len(head) < _SAMPLE_BYTES
        stream.seek(start)
    else:
        head, whole = stream.peek(_SAMPLE_BYTES), False
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return head[:2]
    return head if whole else head[: head.rfind(b"\n") + 1] or head
