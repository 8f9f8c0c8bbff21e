"""`plainlab score`. Importing this module is instant: the command imports what it needs."""

import argparse
import gc
import json
import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    parser.add_argument("--source", type=Path, metavar="F", help="the texts that were simplified")
    parser.add_argument("--output", type=Path, metavar="F", required=True, help="an output for each source")
    parser.add_argument(
        "--references",
        type=Path,
        nargs="+",
        action="extend",
        metavar="F",
        help="files that each hold references for the sources; default: the source's reference columns",
    )
    parser.add_argument(
        "--dataset",
        metavar="NAME",
        help="a test set in place of --source and --references: asset, turkcorpus, "
        "cochrane-auto-sentences or cochrane-auto-documents",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def command(arguments: argparse.Namespace) -> None:
    """Print one system's scores beside the copy baseline's."""
    from plainlab import comparison

    gc.freeze()  # the collector need not walk the libraries again, as it would at exit
    systems = comparison.read(arguments.dataset, arguments.source, [arguments.output], arguments.references)
    if systems.dataset.startswith("cochrane"):
        systems = comparison.with_rules(systems)  # on this corpus they come close to trained systems
    if systems.unscored:
        print(f"Sources left out because they have no reference: {systems.unscored:,}", file=sys.stderr)
    scores, (system,) = comparison.score(systems), systems.own_names
    if arguments.json:
        print(
            json.dumps(_as_object(scores, system) | {"unscored": systems.unscored}, indent=1, allow_nan=False)
        )
    else:
        print(_as_text(scores, system))


def _as_object(scores: "pd.DataFrame", system: str) -> dict[str, Any]:
    def number(value: float) -> float | None:
        return None if math.isnan(value) else value

    values = {
        name: dict(zip(rows["metric"], map(number, rows["value"]), strict=True))
        for name, rows in scores.groupby("system", sort=False)
    }
    own = scores[scores["system"] == system].to_dict("records")
    return {
        **values.pop(system),
        "dataset": own[0]["dataset"],
        "system": system,
        "n": own[0]["n"],
        "baseline": values.pop("copy"),
        "rules": values,
        "intervals": {row["metric"]: [number(row["low"]), number(row["high"])] for row in own},
        "signatures": {row["metric"]: row["signature"] for row in own},
    }


def _as_text(scores: "pd.DataFrame", system: str) -> str:
    own = scores[scores["system"] == system].set_index("metric")
    table = scores.pivot(index="metric", columns="system", values="value").loc[own.index]
    table = table[[system, *(name for name in scores["system"].unique() if name != system)]]
    intervals = [
        "-" if math.isnan(low) else f"[{low:.2f}, {high:.2f}]"
        for low, high in zip(own["low"], own["high"], strict=True)
    ]
    table.insert(1, "95% interval", intervals, allow_duplicates=True)
    return "\n".join(
        [
            f"dataset: {own['dataset'].iloc[0]}, n = {own['n'].iloc[0]:,}\n",
            table.rename_axis(index=None, columns=None).to_string(float_format="{:.2f}".format, na_rep="-"),
            "\ncopies, empty and invented_numbers are percentages of the outputs.\n",
            *own.loc[["sari", "bleu", "chrf", "fkgl"], "signature"],
        ]
    )
