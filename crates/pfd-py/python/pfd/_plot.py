"""A panel of curves in matplotlib. Importing this needs matplotlib."""

from typing import Any

import numpy as np

try:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D
except ImportError as error:
    raise ImportError(
        "`plot` needs matplotlib: pip install 'pfd[matplotlib]'. `save_figure` writes a figure without it."
    ) from error

# With more curves than this, the legend explains the styles and names no single curve.
_MOST_NAMED = 12
# The distance between a line's markers, as a share of the axes' diagonal.
_MARKER_SPACING = 0.16


def draw(panel: dict[str, Any], ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    x, y, curves = panel["x"], panel["y"], panel["series"]
    ax.set(xscale=x["scale"], yscale=y["scale"], xlabel=_axis_label(x), ylabel=_axis_label(y))
    if x["categories"]:
        ax.set_xticks(range(len(x["categories"])), [_literal(name) for name in x["categories"]])
    all_overflow = all(curve["may_overflow"] for curve in curves)
    for index, curve in enumerate(curves):
        is_framed = all_overflow or not curve["may_overflow"]
        _add(ax, curve, phase=(index + 0.5) / len(curves), is_framed=is_framed)
    ax.autoscale_view()
    if len(curves) <= _MOST_NAMED:
        ax.legend()
    else:
        ax.legend(handles=[Line2D([], [], **_properties(entry)) for entry in panel["legend"]])
    return ax


def _add(ax: Axes, curve: dict[str, Any], phase: float, is_framed: bool) -> None:
    x, y, low, high = np.array(curve["points"], dtype=float).T
    if ax.get_yscale() == "log":
        y = np.where(y > 0, y, np.nan)
    line, colour = Line2D(x, y, **_properties(curve)), curve["style"]["colour"]
    if curve["error_bars"] or np.isfinite(y).sum() == 1:
        line.set_marker(curve["style"]["marker"] or "o")
    elif curve["style"]["dashes"] is not None and np.isfinite(y).any():
        line.set_markevery((phase * _MARKER_SPACING, _MARKER_SPACING))
    if not is_framed:
        # Unlike `add_line`, this leaves the limits alone, so a diverged curve flattens no other.
        ax.add_artist(line)
        return
    ax.add_line(line)
    if np.isfinite(low).any():
        if curve["error_bars"]:
            ax.vlines(x, low, high, color=colour, linewidth=1)
        else:
            ax.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)


def _properties(entry: dict[str, Any]) -> dict[str, Any]:
    style = entry["style"]
    dashes = style["dashes"]
    return {
        "label": _literal(entry["label"]),
        "color": style["colour"],
        "linestyle": "none" if dashes is None else (0, tuple(dashes)) if dashes else "solid",
        "marker": style["marker"],
        "markersize": 5,
        "markerfacecolor": style["colour"] if style["is_filled"] else "white",
    }


def _axis_label(axis: dict[str, Any]) -> str:
    return _literal(axis["label"]) + (f" ${axis['formula']}$" if axis["formula"] else "")


def _literal(text: str) -> str:
    """Dollars would start mathematics, and legends skip a label that starts with an underscore."""
    return ("\N{ZERO WIDTH SPACE}" if text.startswith("_") else "") + text.replace("$", r"\$")
