"""Each hard term defined in its context, from the first source that knows it, with that source named."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from plainlab.data.definitions import WORDNET, TermSet, wordnet
from plainlab.pretrained.chat import Chat
from plainlab.terms import generation
from plainlab.terms import wikipedia as encyclopedia
from plainlab.terms.drafts import as_sentence
from plainlab.terms.senses import Floor, best_senses, dictionary_floor, glossary_floor, no_floor
from plainlab.terms.stated import from_text

TEXT = "the text"
COLUMNS = ["snt_id", "term", "difficulty", "definition", "explanation", "origin", "link", "generated"]

LookUp = Callable[[list[str]], pd.DataFrame]  # from terms to a glossary that may hold them


@dataclass(frozen=True)
class Sources:
    """Where to look after the text itself, in order."""

    glossaries: Mapping[str, LookUp]
    examples: pd.DataFrame  # entries that the model may see beside a term
    model: Chat | None
    floors: Mapping[str, Floor] = field(default_factory=dict)  # of the glossaries that have their own


def sources_of(data: TermSet, model: Chat | None, use_wordnet: bool, wikipedia: bool = False) -> Sources:
    """The data's own glossary, then WordNet and Wikipedia if wanted, then the instruction model, if any."""
    glossaries: dict[str, LookUp] = {data.glossary_name: lambda _: data.glossary}
    if use_wordnet or data.glossary_name == WORDNET:
        nouns = wordnet().assign(explanation="")  # its examples of use explain nothing
        glossaries[WORDNET] = lambda _: nouns
    if wikipedia:
        glossaries["Wikipedia"] = encyclopedia.senses
    examples = data.glossary.iloc[:0] if data.glossary_name == WORDNET else data.glossary
    floors: dict[str, Floor] = {data.glossary_name: no_floor} if data.name == "user" else {}
    return Sources(glossaries, examples, model, floors | {WORDNET: dictionary_floor})


def explain(
    terms: pd.DataFrame, sentences: pd.DataFrame, sources: Sources, also: Collection[str] = ()
) -> pd.DataFrame:
    """The terms (snt_id, term, difficulty) with definition, explanation, origin, link and generated.

    Terms rated m or d are defined, and so are easy ones that are in `also`. Only d terms are explained. An
    explanation ends by naming its own source, which need not be the definition's.
    """
    terms = terms[["snt_id", "term", "difficulty"]].reset_index(drop=True)
    found = from_text(terms, sentences).assign(
        definition="", explanation="", origin="", link="", generated=False
    )
    found["source"] = list(map(generation.around, found["term"], found["source"]))
    wanted = (found["difficulty"] != "e") | found["term"].isin(list(also))
    is_stated = wanted & (found["stated"] != "")
    found["definition"] = found["stated"].map(as_sentence).where(is_stated, "")
    found.loc[is_stated, "origin"] = TEXT
    for origin, look_up in sources.glossaries.items():
        if len(pending := found[wanted & (found["definition"] == "")]):
            found.update(_looked_up(pending, origin, look_up, sources.floors.get(origin, glossary_floor)))
    if sources.model:
        found.update(_written(found[wanted & (found["definition"] == "")], sources.model, sources.examples))
    found.loc[found["difficulty"] != "d", "explanation"] = ""
    if sources.model:
        bare = (found["difficulty"] == "d") & (found["definition"] != "") & (found["explanation"] == "")
        found.update(_examples(found[bare], sources.model))
    found.update(_spelt_out(found[wanted & (found["name"] != found["term"])]))
    return found[COLUMNS]


def credited(explained: pd.DataFrame) -> pd.DataFrame:
    """`explain`'s rows with each definition's source in its text, for a file that has no column for it."""
    rows = explained[["definition", "origin", "link", "generated"]].to_numpy()
    return explained.assign(definition=[_credit(*row) for row in rows])


def _credit(text: str, origin: str, link: str = "", generated: bool = False) -> str:
    mark = f"Generated, and may be wrong. Source: {origin}" if generated else f"Source: {origin}"
    return f"{text} [{mark}{link and ', '}{link}]" if text else ""


def _name(model: Chat) -> str:
    return Path(model.network.name_or_path).name


def _looked_up(pending: pd.DataFrame, origin: str, look_up: LookUp, floor: Floor) -> pd.DataFrame:
    best = best_senses(pending[["term", "name", "source"]], look_up(pending["name"].unique().tolist()), floor)
    best = best.reindex(columns=["definition", "explanation", "title", "link"], fill_value="")
    origins = [f"{origin}: {title}" if title else origin for title in best["title"]]
    notes = map(_credit, best["explanation"].map(as_sentence), origins, best["link"])
    return best.assign(
        definition=best["definition"].map(as_sentence), explanation=list(notes), origin=origins
    )


def _written(pending: pd.DataFrame, model: Chat, examples: pd.DataFrame) -> pd.DataFrame:
    """A term is written about once in each document, for the first sentence that needs it."""
    pending = pending.assign(key=pending["name"].str.lower())
    first = pending.drop_duplicates(["doc_id", "key"])
    texts = generation.definitions(model, first["name"].tolist(), first["source"].tolist(), examples)
    written = first[["doc_id", "key"]].assign(definition=texts, origin=_name(model), generated=True)
    written = written[written["definition"] != ""].set_index(["doc_id", "key"])
    return pending[["doc_id", "key"]].join(written, on=["doc_id", "key"], how="inner")


def _examples(bare: pd.DataFrame, model: Chat) -> pd.DataFrame:
    texts = generation.explanations(model, bare["name"].tolist(), bare["definition"].tolist())
    return bare.assign(explanation=[_credit(text, _name(model), generated=True) for text in texts])


def _spelt_out(short: pd.DataFrame) -> pd.DataFrame:
    """An abbreviation's definition starts with its long form."""
    rows = zip(short["name"], short["definition"], strict=True)
    return short.assign(
        definition=[f"Short for {name}. {text}".strip() for name, text in rows],
        origin=[TEXT if origin in ("", TEXT) else f"{TEXT} and {origin}" for origin in short["origin"]],
    )
