"""The pictures of reports and comparisons."""

import base64
import io
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

# Okabe and Ito's colours; marks and dashes tell the lines apart without them.
_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000"]
_MARKS = "os^Dv"
_DASHES = ["-", "--", ":", "-."]


def _figure(width: float, height: float, rows: int = 1, columns: int = 1) -> tuple[Figure, Any]:
    figure = Figure((width, height), layout="constrained")
    panels = figure.subplots(rows, columns, squeeze=False).ravel()
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(alpha=0.25)
    return figure, panels


def _by_epoch(panel: Any, series: Mapping[str, Sequence[float]], name: str) -> None:
    for index, (label, values) in enumerate(series.items()):
        style = {"color": _COLOURS[index % 7], "marker": _MARKS[index % 5], "linestyle": _DASHES[index // 7 % 4]}
        panel.plot(range(1, len(values) + 1), values, label=label, markersize=4, **style)
    panel.set(xlabel="Epoch", ylabel=name)
    panel.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def calibration_chart(bins: list[dict[str, float]]) -> Figure:
    figure, (panel,) = _figure(4.2, 3.6)
    confidence, accuracy, rows = (
        np.array([group[key] for group in bins]) for key in ("confidence", "accuracy", "rows")
    )
    panel.plot([0, 1], [0, 1], "--", color="grey")
    panel.scatter(confidence, accuracy, s=15 + 200 * rows / rows.max(), color=_COLOURS[0])
    panel.set(xlabel="Confidence", ylabel="Accuracy")
    return figure


def training_chart(curves: list[dict[str, float]]) -> Figure:
    figure, (losses, scores) = _figure(8.4, 3.2, columns=2)
    names = {"loss": "training", "validation_loss": "validation", "penalty": "penalty"}
    _by_epoch(
        losses, {name: [point[key] for point in curves] for key, name in names.items() if key in curves[0]}, "Loss"
    )
    losses.legend()
    _by_epoch(scores, {"": [100 * point["validation_macro_f1"] for point in curves]}, "Validation macro-F1")
    return figure


def memory_chart(memory: np.ndarray, weights: Mapping[str, np.ndarray]) -> Figure:
    rows = -(-len(weights) // 3)
    figure, panels = _figure(8.4, 2.8 * rows, rows, min(3, len(weights)))
    for panel, (label, weight) in zip(panels, weights.items(), strict=False):
        panel.scatter(memory, weight, s=12, color=_COLOURS[0], alpha=0.7)
        panel.set_title(label, parse_math=False)
        panel.set(xlabel="Recurrent weight", ylabel="Weight for the class", xlim=(0, 1))
    for panel in panels[len(weights) :]:
        panel.remove()
    return figure


def convergence_chart(series: Mapping[str, Sequence[float]]) -> Figure:
    figure, (panel,) = _figure(8.4, max(3.6, 0.23 * len(series)))
    _by_epoch(panel, series, "Validation macro-F1")
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def data_url(figure: Figure) -> str:
    """An SVG whose text the browser draws, so that Chinese labels need no font here."""
    file = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(file, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(file.getvalue()).decode()}"
