"""Evidence as shades over the original text, for pages and for the terminal."""

from typing import Any, NamedTuple

from ..pages import render
from ..tables.labels import polarity

# Okabe and Ito's colours, which stay apart under every common kind of colour blindness.
_POLARITY_COLOURS = {"negative": (230, 159, 0), "neutral": (150, 150, 150), "positive": (86, 180, 233)}
_COLOURS = [(230, 159, 0), (86, 180, 233), (0, 158, 115), (204, 121, 167), (240, 228, 66), (150, 150, 150)]
_LIKELY = 0.15
STRONG = 0.6


class Piece(NamedTuple):
    text: str
    weight: float
    strength: float  # from 0 to 1


class Line(NamedTuple):
    """The whole text, shaded for one label."""

    label: str
    probability: float
    colour: tuple[int, int, int]
    pieces: list[Piece]


def lines(explanation: dict[str, Any]) -> list[Line]:
    """Shade the text once for each label, against that label's strongest token."""
    text, tokens = explanation["text"], explanation["tokens"]
    shaded = []
    for index, (label, probability) in enumerate(explanation["probabilities"].items()):
        peak = max((token["weights"][label] for token in tokens), default=0.0)
        # Some token is always a label's strongest, so an unlikely label is shaded faintly.
        fade = min(1.0, probability / _LIKELY) ** 0.7
        pieces, done = [], 0
        for token in tokens:
            weight = token["weights"][label]
            strength = fade * weight / peak if weight > 0 else 0.0
            pieces += [Piece(text[done : token["start"]], 0, 0), Piece(token["text"], weight, strength)]
            done = token["end"]
        colour = _POLARITY_COLOURS.get(polarity(label) or "", _COLOURS[index % len(_COLOURS)])
        shaded.append(Line(label, probability, colour, [p for p in [*pieces, Piece(text[done:], 0, 0)] if p.text]))
    return shaded


def heat_maps(explanations: list[dict[str, Any]]) -> str:
    """An HTML fragment that brings its own styles."""
    shaded = [(explanation, lines(explanation)) for explanation in explanations]
    return render("heat_maps.html", shaded=shaded, strong=STRONG)


def explanation_page(explanations: list[dict[str, Any]]) -> str:
    return render("explanation.html", heat_maps=heat_maps(explanations))
