"""What a notebook holds while it runs, and leaves behind when it finishes."""

import ast
import io
import json
import os
import platform
import re
import shutil
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from importlib.metadata import requires, version
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import pandas as pd
from IPython.display import Image, display

from plainlab.data import catalog
from plainlab.errors import PlainlabError
from plainlab.metrics.scores import COLUMNS
from plainlab.progress import note
from plainlab.report.tables import to_csv
from plainlab.runs import parameters
from plainlab.runs.folder import DRAFT_VARIABLE, FORMAT, check_target, drafting
from plainlab.storage import home, link_or_copy, sha256

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Run:
    """Checks a notebook's parameters, collects its results, and writes them when it finishes.

    Adding a result again replaces it, so any cell can be run twice. `budgets` gives, for each parameter
    left at None, its value under the profiles sample, workshop, full and paper.
    """

    def __init__(
        self,
        notebook: str,
        variables: Mapping[str, Any],
        budgets: Mapping[str, tuple[Any, ...]] | None = None,
    ) -> None:
        types = {name: kind for name, kind in variables["__annotations__"].items() if name in variables}
        types = {name: kind for name, kind in types.items() if kind in parameters.TYPES.values()}
        names = [*types, *_injected(variables.get("In", []))]
        values = parameters.check({name: variables[name] for name in names}, types)
        values["profile"] = parameters.profile_of(values)
        for name, choices in (budgets or {}).items():
            if values[name] is None:
                values[name] = choices[parameters.PROFILES.index(values["profile"])]
        self.notebook = notebook
        self.settings = SimpleNamespace(**values)
        self.folder = parameters.out_folder(values) / notebook
        check_target(self.folder)
        self.scores = pd.DataFrame(columns=COLUMNS)
        self._own_files = {
            name: [f"sha256:{sha256(path)}" for path in paths]
            for name, paths in parameters.own_files(values).items()
        }
        self._files: dict[str, bytes] = {}
        self._figures: set[str] = set()
        self._models: dict[str, Path] = {}
        self._predictions: dict[tuple[str, str], list[tuple[Any, str, str]]] = {}
        self._started = time.monotonic()
        if self._own_files:
            note(f"Running on your own files under the {values['profile']} profile.")

    def add_scores(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Rows for scores.csv."""
        both = pd.concat([self.scores, rows[COLUMNS]]) if len(self.scores) else rows[COLUMNS]
        self.scores = both.drop_duplicates(["dataset", "system", "metric"], keep="last", ignore_index=True)
        return rows

    def add_predictions(
        self, dataset: str, system: str, ids: Iterable[Any], sources: Iterable[str], outputs: Iterable[str]
    ) -> None:
        """Lines for predictions.jsonl."""
        self._predictions[dataset, system] = list(zip(ids, sources, outputs, strict=True))

    def add_file(self, name: str, content: str | bytes) -> None:
        """Any other file."""
        self._files[name] = content.encode() if isinstance(content, str) else content

    def add_table(self, name: str, table: pd.DataFrame) -> pd.DataFrame:
        """<name>.csv"""
        self.add_file(f"{name}.csv", to_csv(table))
        return table

    def add_figure(self, name: str, figure: "Figure", numbers: pd.DataFrame | None = None) -> None:
        """<name>.png, which is also shown, and its numbers unless history.csv or scores.csv has them."""
        picture = io.BytesIO()
        figure.savefig(picture, format="png")
        self.add_file(f"{name}.png", picture.getvalue())
        self._figures.add(name)
        if numbers is not None:
            self.add_table(name, numbers)
        title = figure.get_suptitle() or figure.axes[0].get_title()
        display(Image(picture.getvalue(), alt=title))

    def add_submission(self, name: str, records: list[dict[str, Any]]) -> None:
        """submission/<name>.json"""
        self.add_file(f"submission/{name}.json", json.dumps(records, indent=1, allow_nan=False))

    def add_model(self, name: str, folder: Path) -> None:
        """models/<name>/, which a later run can take as its `model`."""
        self._models[name] = folder

    def finish(self) -> None:
        """Write the run folder, and make it the latest."""
        if self.scores.empty:
            raise PlainlabError("There are no scores to save yet. Run the cells above first.")
        files = self._files | {
            "scores.csv": to_csv(self.scores).encode(),
            "run.json": json.dumps(self._record(), indent=1).encode() + b"\n",
        }
        handed = os.environ.get(DRAFT_VARIABLE)
        with nullcontext(Path(handed)) if handed else drafting(self.folder) as draft:
            for name, folder in self._models.items():
                shutil.copytree(folder, draft / "models" / name, copy_function=link_or_copy)
            for name, content in files.items():
                (draft / name).parent.mkdir(exist_ok=True)
                (draft / name).write_bytes(content)
            with (draft / "predictions.jsonl").open("wb") as file:
                file.writelines(map(_json, self._prediction_lines()))
        print(f"Saved in {self.folder.as_posix()}")

    def _prediction_lines(self) -> Iterator[dict[str, str]]:
        for (dataset, system), rows in self._predictions.items():
            for id_, source, output in rows:
                yield {
                    "dataset": dataset,
                    "system": system,
                    "id": str(id_),
                    "source": source,
                    "output": output,
                }

    def _record(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "notebook": self.notebook,
            "parameters": parameters.plain(vars(self.settings)),
            "seed": self.settings.seed,
            "packages": _packages(),
            "data": {
                name: used for name, used in sorted(catalog.used.items()) if home() not in Path(name).parents
            },
            "own_files": self._own_files,
            "figures": sorted(self._figures),
            "hardware": _hardware(),
            "seconds": round(time.monotonic() - self._started, 1),
        }


def _json(line: Mapping[str, str]) -> bytes:
    """A line of JSON in which Ethiopic stays readable."""
    return json.dumps(line, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def _injected(cells: list[str]) -> list[str]:
    """The names that papermill passed in. It only warns of one that the notebook does not declare."""
    lines = [line for cell in cells if cell.startswith("# Parameters\n") for line in ast.parse(cell).body]
    return [ast.unparse(line.targets[0]) for line in lines if isinstance(line, ast.Assign)]


def _packages() -> dict[str, str]:
    """The versions of Python, plainlab and the libraries that it requires."""
    names = [re.split(r"[^\w-]", line)[0] for line in requires("plainlab") or [] if "extra" not in line]
    return {"python": platform.python_version()} | {name: version(name) for name in ["plainlab", *names]}


def _hardware() -> dict[str, Any]:
    gpus = []
    if torch := sys.modules.get("torch"):
        gpus = [torch.cuda.get_device_name(index) for index in range(torch.cuda.device_count())]
    if tensorflow := sys.modules.get("tensorflow"):
        gpus = [device.name for device in tensorflow.config.list_physical_devices("GPU")]
    return {"system": platform.system(), "machine": platform.machine(), "cores": os.cpu_count(), "gpus": gpus}
