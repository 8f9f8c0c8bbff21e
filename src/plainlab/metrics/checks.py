"""One layout everywhere: a text for each example, and a list of references for each example."""

from collections.abc import Iterable, Mapping

from plainlab.errors import PlainlabError


def has_word(text: str) -> bool:
    return any(map(str.isalnum, text))


def checked_texts(name: str, texts: Iterable[str], examples: int | None = None) -> list[str]:
    """The texts as a list, if there is a string for each example."""
    if isinstance(texts, str | Mapping) or not isinstance(texts, Iterable):
        raise PlainlabError(f"The {name} must be a list of texts, not one {type(texts).__name__}.")
    texts = list(texts)
    if examples is not None and len(texts) != examples:
        raise PlainlabError(f"There are {len(texts)} {name} for {examples} examples. Give one for each.")
    if not texts:
        raise PlainlabError(f"There are no {name}. Give at least one.")
    for place, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise PlainlabError(
                f'Item {place} of the {name} is {text!r:.40}, not a text. An empty one is "".'
            )
    return texts


def checked_outputs(outputs: Mapping[str, Iterable[str]], examples: int) -> dict[str, list[str]]:
    """Each system's outputs as a list, if there is a string for each example."""
    if not isinstance(outputs, Mapping):
        raise PlainlabError('The outputs must be given by system, as in {"my-system": outputs}.')
    return {name: checked_texts(f"outputs of {name!r}", texts, examples) for name, texts in outputs.items()}


def checked_references(references: Iterable[Iterable[str]], examples: int | None = None) -> list[list[str]]:
    """The references as lists, if each example has a list of at least one."""
    if isinstance(references, str) or not isinstance(references, Iterable):
        raise PlainlabError("The references must be a list that holds a list of texts for each example.")
    references = list(references)
    if examples is not None and len(references) != examples:
        raise PlainlabError(
            f"There are {len(references)} lists of references for {examples} examples. "
            "Give one list for each example, with that example's references in it."
        )
    if not references:
        raise PlainlabError("There are no references. Give a list of them for each example.")
    return [checked_texts(f"references of example {place}", own) for place, own in enumerate(references, 1)]
