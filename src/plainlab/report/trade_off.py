"""The plot of what readability costs in relevance."""

import pandas as pd
from matplotlib.figure import Figure

from plainlab.report.plots import COLOURS, LINES, MARKERS, figure

PANELS = {"ndcg@10 kept": "NDCG@10", "p@10 kept": "P@10"}


def trade_off_curves(table: pd.DataFrame, dial: float) -> Figure:
    """A line through the dials for each data set of `retrieval.scoring.trade_off`, with one dial ringed."""
    title = f"The dial's trade-off on {', '.join(table['dataset'].unique())}; the ring is dial = {dial:g}"
    fig, axes = figure(
        title, "grades by which the first 10 hits are easier", "relevance kept (%)", [*PANELS.values()]
    )
    for ax, column in zip(axes, PANELS, strict=True):
        ax.axhline(95, color="grey", linewidth=1)
        for index, (name, rows) in enumerate(table.groupby("dataset", sort=False)):
            look = {"color": COLOURS[index], "marker": MARKERS[index], "linestyle": LINES[index]}
            ax.plot(rows["grades_easier"], rows[column], label=name, **look)
        chosen = table[table["dial"] == dial]
        ax.scatter(chosen["grades_easier"], chosen[column], 130, facecolors="none", edgecolors="black")
    axes[1].sharey(axes[0])
    axes[0].autoscale()
    axes[0].legend()
    return fig
