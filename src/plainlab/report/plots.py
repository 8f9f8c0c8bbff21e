"""One plot style, readable in grey and by the colour-blind, and the plots that notebooks share."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from cycler import cycler
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#222222", "#56B4E9", "#D55E00"]  # Okabe and Ito
MARKERS = ["o", "s", "^", "D", "v", "P", "X"]
HATCHES = ["", "//", "..", "xx", "\\\\", "oo", "--"]
LINES: list[Any] = ["-", "--", ":", "-."]

matplotlib.rcParams.update(
    {
        "axes.axisbelow": True,
        "axes.grid": True,
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": 10,
        "figure.dpi": 100,
        "grid.alpha": 0.3,
        "legend.fontsize": 9,
        "legend.frameon": False,
        "lines.markersize": 4,
        "text.parse_math": False,  # a "$" in a user's file name is a "$"
    }
)


def figure(title: str, xlabel: str, ylabel: str, panels: Sequence[str] = ()) -> tuple[Figure, Any]:
    """A figure and its axes, or a list of axes with the titles in `panels`."""
    fig = Figure(figsize=(max(7.5, 4.4 * min(len(panels), 3)), 4.2), layout="constrained")
    fig.suptitle(title, fontsize=11, wrap=True)
    axes = list(fig.subplots(1, max(len(panels), 1), squeeze=False)[0])
    for ax, panel in zip(axes, panels or [""], strict=True):
        ax.set(title=panel, xlabel=xlabel)
    axes[0].set_ylabel(ylabel)
    return fig, axes if panels else axes[0]


def _legend(fig: Figure, entries: Mapping[str, Any]) -> None:
    fig.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=min(4, len(entries)))


def curves(history: pd.DataFrame, columns: Mapping[str, str], title: str, ylabel: str) -> Figure:
    """History over epochs: a panel for each data set, and a line for each system and column.

    `columns` maps a column to its name in the legend.
    """
    panels = dict(list(history.groupby("dataset", sort=False)))
    fig, axes = figure(title, "epoch", ylabel, [str(name) for name in panels])
    entries: dict[str, Any] = {}
    styles, names = {}, list(history["system"].unique())
    for ax, rows in zip(axes, panels.values(), strict=True):
        systems = list(rows.groupby("system", sort=False))
        for system, own in systems:
            for style, (column, label) in enumerate(columns.items()):
                shade = (names.index(system) if len(systems) > 1 else style) % len(COLOURS)
                look: dict[str, Any] = {"color": COLOURS[shade], "marker": MARKERS[shade]}
                (line,) = ax.plot(own["epoch"], own[column], linestyle=LINES[style], **look)
                entries.setdefault(str(system) if len(systems) > 1 else label, line)
                if len(systems) > 1 and len(columns) > 1:
                    styles[label] = Line2D([], [], color="grey", linestyle=LINES[style])
        if len(systems) == 1:
            ax.set_title(f"{systems[0][0]!s} on {ax.get_title()}")
        if (rows["epoch"] % 1 == 0).all():
            ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    _legend(fig, entries | styles)
    for ax in axes[1:]:
        ax.sharey(axes[0])
    axes[0].autoscale()
    return fig


def trends(scores: pd.DataFrame, x: str, panel: str, title: str, ylabel: str, log: bool = False) -> Figure:
    """Scores with their intervals against the column `x`: a line a system, and a panel a value of `panel`."""
    panels, systems = dict(list(scores.groupby(panel, sort=False))), list(scores["system"].unique())
    fig, axes = figure(title, x, f"{ylabel}, with 95% interval", [str(name) for name in panels])
    entries = {}
    for ax, rows in zip(axes, panels.values(), strict=True):
        for system, own in rows.sort_values(x).groupby("system", sort=False):
            shade = systems.index(system) % len(COLOURS)
            (entries[str(system)],) = ax.plot(
                own[x], own["value"], color=COLOURS[shade], marker=MARKERS[shade]
            )
            ax.vlines(own[x], own["low"].astype(float), own["high"].astype(float), color=COLOURS[shade])
        if log:
            ax.set_xscale("log")
            ax.set_xticks(ticks := rows[x].unique(), [f"{tick:,.0f}" for tick in ticks])
            ax.minorticks_off()
    _legend(fig, {system: entries[system] for system in systems})
    return fig


def attention_maps(maps: Mapping[str, pd.DataFrame], title: str) -> Figure:
    """A panel for each model's weights. A token in a script that the font lacks is shown by its position."""
    drawable = get_font(findfont(FontProperties())).get_charmap()

    def labels(tokens: pd.Index) -> list[str]:
        shown = (token.replace("▁", "_") for token in tokens)
        return [text if all(ord(c) in drawable for c in text) else f"#{n}" for n, text in enumerate(shown, 1)]

    fig, axes = figure(title, "source", "output", list(maps))
    fig.set_figheight(min(12, max(4.2, 2 + 0.17 * max(map(len, maps.values())))))
    for ax, weights in zip(axes, maps.values(), strict=True):
        image = ax.imshow(weights, cmap="viridis", vmin=0, vmax=1, aspect="auto")
        ax.set_xticks(range(weights.shape[1]), labels(weights.columns), rotation=90, fontsize=8)
        ax.set_yticks(range(weights.shape[0]), labels(weights.index), fontsize=8)
        ax.grid(visible=False)
    fig.colorbar(image, ax=axes, label="weight of attention")
    return fig


def histograms(values: pd.DataFrame, title: str, xlabel: str, bins: Sequence[float]) -> Figure:
    """An outline of each column's distribution."""
    fig, ax = figure(title, xlabel, "sentences")
    for index, name in enumerate(values):
        style = {"linestyle": LINES[index % len(LINES)], "linewidth": 1.8}
        ax.hist(values[name], bins, histtype="step", label=name, **style)
    ax.legend()
    return fig


def score_bars(
    scores: pd.DataFrame, metrics: Mapping[str, str], title: str, series: str = "dataset"
) -> Figure:
    """Rows of scores.csv as bars with their intervals: a panel a metric, a row a system.

    `metrics` maps a metric to its name on the axis, and `series` names the column that sets bars apart.
    """
    scores = scores[scores["metric"].isin(list(metrics))]
    systems, names = list(scores["system"].unique()), list(scores[series].unique())
    fig, axes = figure(title, "", "system", [""] * len(metrics))
    fig.set_figheight(max(3.0, 1.6 + 0.22 * len(systems) * (len(names) + 0.4)))
    height = 0.8 / len(names)
    for ax, (metric, label) in zip(axes, metrics.items(), strict=True):
        for index, name in enumerate(names):
            rows = scores[(scores["metric"] == metric) & (scores[series] == name)]
            places = (
                np.array([systems.index(system) for system in rows["system"]]) - 0.4 + height * (index + 0.5)
            )
            look = {"color": COLOURS[index], "hatch": HATCHES[index], "edgecolor": "white"}
            ax.barh(places, rows["value"], height, label=name, **look)
            ax.hlines(
                places, rows["low"].astype(float), rows["high"].astype(float), color="black", linewidth=1.2
            )
        ax.set(xlabel=f"{label}, with 95% interval", ylim=(len(systems) - 0.5, -0.5))
        ax.set_yticks(range(len(systems)), systems if ax is axes[0] else [""] * len(systems))
        ax.grid(axis="y", visible=False)
    if len(names) > 1:
        handles, labels = axes[0].get_legend_handles_labels()
        _legend(fig, dict(zip(labels, handles, strict=True)))
    return fig
