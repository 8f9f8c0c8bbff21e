"""Reading a sweep's YAML grid. Values stay text until their declared type converts them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from plainlab.errors import PlainlabError, unknown
from plainlab.runs import parameters


def read_grid(
    path: Path, declared: Sequence[tuple[dict[str, Any], dict[str, Any]]]
) -> list[dict[str, list[Any]]]:
    """For each notebook's types and defaults, the checked values of the parameters that it declares."""
    try:
        with path.open("rb") as file:  # given a file, an error names the line and does not quote it
            top = yaml.compose(file, yaml.SafeLoader)
    except yaml.YAMLError as error:
        problem = " ".join(str(error).split())
        raise PlainlabError(f"{path} is not YAML: {problem}") from None
    if not isinstance(top, yaml.MappingNode) or not top.value:
        raise PlainlabError(f"{path} must give each parameter a line, such as `seed: [0, 1, 2]`.")
    known = {name: None for types, _ in declared for name in types}
    grids: list[dict[str, list[Any]]] = [{} for _ in declared]
    for key, node in top.value:
        name = str(key.value)
        try:
            if any(name in grid for grid in grids):
                raise PlainlabError(f"{name} is given twice. List all its values on one line.")
            if name == "out":
                raise PlainlabError("Each cell has a folder of its own. Say where they go with --out.")
            if name not in known:
                raise unknown("parameter", name, known)
            for grid, (types, defaults) in zip(grids, declared, strict=True):
                if name in types:
                    grid[name] = _values(name, node, types[name], optional=defaults[name] is None)
        except PlainlabError as error:
            raise PlainlabError(f"{path}, line {key.start_mark.line + 1}: {error}") from None
    return grids


def _values(name: str, node: yaml.Node, kind: Any, optional: bool) -> list[Any]:
    def text(node: yaml.Node) -> str | None:
        if not isinstance(node, yaml.ScalarNode) or not (node.value or node.style):
            raise PlainlabError(f"Give {name} a value, or a list of values such as [1, 2].")
        return None if optional and node.value == "null" and not node.style else node.value

    nodes = node.value if isinstance(node, yaml.SequenceNode) and node.value else [node]
    nested = [isinstance(item, yaml.SequenceNode) for item in nodes]
    if kind in parameters.LISTS and len(nodes) > 1 and not any(nested):
        raise PlainlabError(f"{name} is itself a list. Write [[a, b]] for one run, or [[a], [b]] for two.")
    values = []
    for item, is_list in zip(nodes, nested, strict=True):
        given = [text(part) for part in item.value] if is_list and kind in parameters.LISTS else text(item)
        value = parameters.check({name: given}, {name: kind})[name]
        if value in values:
            raise PlainlabError(f"{name} has the value {given} twice. Remove one.")
        values.append(value)
    return values
