"""Labels as people type them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from ..errors import InputError
from .cells import as_text

_NAMES = {
    "negative": "negative neg bad 负面 负向 消极 差评 负 贬义 不满意 負面 負向 消極 差評 負 負評 貶義 不滿意",
    "neutral": "neutral neu 中性 中立 中评 中 一般 中評 普通",
    "positive": "positive pos good 正面 正向 积极 好评 正 褒义 满意 積極 好評 正評 褒義 滿意",
}
_POLARITY = {name: polarity for polarity, names in _NAMES.items() for name in names.split()}
_WHOLE_NUMBER = re.compile(r"'?([+-]?\d{1,18})(?:[.,]0*)?")


def _is_invisible(character: str) -> bool:
    return unicodedata.category(character) in ("Cc", "Cf", "Cs")


def spelling(value: object) -> str:
    """A label without stray spaces or a full stop, and a whole number in its shortest form. Empty for none."""
    visible = "".join(char for char in as_text(value) if char.isspace() or not _is_invisible(char))
    visible = re.sub(r"(?<=\w)[.。]\s*$", "", visible)
    number = _WHOLE_NUMBER.fullmatch(unicodedata.normalize("NFKC", visible).replace("−", "-").strip())
    return str(int(number[1])) if number else " ".join(visible.split())


def label_key(value: object) -> str:
    """What two spellings of one label share."""
    return unicodedata.normalize("NFKC", spelling(value)).casefold()


def polarity(label: object) -> str | None:
    """The polarity that a label is a usual name of."""
    return _POLARITY.get(label_key(label))


def unify(*groups: Sequence[str]) -> list[list[str]]:
    """Write every label in its commonest spelling, across all the groups."""
    counts = Counter(label for group in groups for label in group)
    chosen: dict[str, str] = {}
    names = {label: chosen.setdefault(label_key(label), label) for label, _ in counts.most_common()}
    return [[names[label] for label in group] for group in groups]


def ordered(labels: Iterable[str]) -> list[str]:
    """The distinct labels in an order that the rows' order does not change: by polarity, number, or name."""
    ranks = {name: rank for rank, name in enumerate(_NAMES)}

    def place(label: str) -> tuple[int, int, str]:
        return ranks.get(polarity(label) or "", 3), int(label) if _WHOLE_NUMBER.fullmatch(label) else 0, label

    return sorted(set(labels), key=place)


def match(label: str, known: Sequence[str]) -> str | None:
    """The one known label with the same spelling, or else with the same polarity."""
    for key in (label_key, polarity):
        found = [candidate for candidate in known if key(label) and key(candidate) == key(label)]
        if len(found) == 1:
            return found[0]
    return None


def matching_labels(labels: Sequence[str], known: Sequence[str]) -> dict[str, str]:
    """Map each label to a known one. Empty unless all of them match."""
    found = {label: name for label in labels if (name := match(label, known))}
    return found if len(found) == len(labels) else {}


def renaming(pairs: str | Mapping[object, str] | None) -> dict[str, str]:
    """Read "0=negative,1=positive", or the same as a dict, into new names by the old ones' keys."""
    if isinstance(pairs, str):
        parts = [re.split("[=＝]", part) for part in re.split("[,，]", pairs) if part.strip()]
        if not all(len(part) == 2 and all(map(str.strip, part)) for part in parts):
            raise InputError(f"Write --labels like 0=negative,1=positive, not {pairs!r}.")
        pairs = {old: new for old, new in parts}  # noqa: C416
    return {label_key(old): spelling(new) for old, new in (pairs or {}).items()}
