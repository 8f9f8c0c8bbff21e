"""A user's parallel corpus: a table of two languages, or a Bible by verse key that we join to our English.

It is read into a table with a row for each of the file's. Its columns are row (the place in the file), id,
source, target, kind, verses (our names for them, if any), version, and dropped: the reason, or "".
"""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import regex

from plainlab.data import numbering, parallel
from plainlab.data.files import read_table
from plainlab.data.spelling import normalise
from plainlab.data.table import Names, Table, is_among, key
from plainlab.errors import PlainlabError

KAFA = ("Kafi Noonoo", "Kafi Noono", "Kafa", "Kaffa", "kbr")
ENGLISH = ("English", "eng", "en")
VERSE, VERSION, LOCAL, KIND = ("verse_key",), ("version_id",), ("local",), ("kind",)
KINDS = dict.fromkeys(["entry", "dictionary", "word"], "entry") | {"sentence": "sentence"}
EXAMPLE = "[example]"  # starts each placeholder in the template

_ASIDE = regex.compile(r"\([^()]*\)|\[[^\[\]]*\]|[¹²³⁴-⁹]")
_ENDS_SENTENCE = regex.compile(r"""[.!?።፧。]["'”»]*$""")


@dataclass(frozen=True)
class Corpus:
    path: Path
    columns: tuple[str, str]  # what to call the two sides
    rows: pd.DataFrame  # with the texts normalised
    typed: list[str]  # both texts of each row, as the file has them


def save_template(path: str | Path) -> None:
    """Write a spreadsheet to fill with sentences and dictionary entries."""
    path = Path(path).expanduser()
    if path.suffix.lower() != ".xlsx" or path.exists() or not path.parent.is_dir():
        raise PlainlabError(
            f"Cannot put the template at {path}. Name a new .xlsx file in an existing folder."
        )
    shutil.copyfile(Path(__file__).with_name("template.xlsx"), path)


def senses(text: str) -> list[str]:
    """The words or phrases that one side of a dictionary entry lists, without any notes in brackets."""
    return [part.strip() for part in regex.split("[;,/፣፤]", _ASIDE.sub("", text)) if part.strip()]


def kind_of(source: str, target: str) -> str:
    """An "entry" has a side of one or two words, or two sides of three, with no full stop."""
    sizes = [
        max((len(part.split()) for part in senses(text)), default=0)
        for text in (source, target)
        if not _ENDS_SENTENCE.search(text)
    ]
    return "entry" if sizes == [3, 3] or min(sizes, default=3) <= 2 else "sentence"


def read(path: Path, source_column: str = "source", target_column: str = "target") -> Corpus:
    """Every row of a corpus. Those that lack a side or are the template's examples are marked as dropped."""
    if key(source_column) == key(target_column):
        raise PlainlabError(f"source_column and target_column are both {source_column!r}. Name two columns.")
    named = (source_column,), (target_column,)
    table = read_table(path, *named, KAFA, ENGLISH, VERSE, VERSION, LOCAL)
    source, target = _sides(table, *named)
    sources, keys = table.column(source), table.optional(VERSE)
    rows = pd.DataFrame({"row": table.places, "source": list(map(normalise, sources)), "dropped": ""})
    rows["version"] = table.optional(VERSION)
    rows["verses"] = [()] * len(rows)
    if any(keys) or not target:
        _join_english(rows, keys)
    if target:
        rows["target"], rows["dropped"] = list(map(normalise, table.column(target))), ""
    # "id" is also the code of Indonesian.
    has_ids = table.find(("id",)) is not None and "id" not in (key(source_column), key(target_column))
    rows["id"] = table.filled(("id",)) if has_ids else [str(number) for number in range(1, len(rows) + 1)]
    table.check_unique(rows["id"], "id")
    given = zip(rows["source"], rows["target"], rows["verses"], table.optional(KIND), strict=True)
    rows["kind"] = [
        "sentence" if verses else KINDS.get(kind.lower()) or kind_of(*texts) for *texts, verses, kind in given
    ]
    sides = rows["source"], rows["target"]
    drop(rows, sides[0].str.startswith(EXAMPLE) | sides[1].str.startswith(EXAMPLE), "template example")
    drop(rows, (sides[0] == "") | (sides[1] == ""), "a side is empty")
    names = [table.header[table.find(side) or 0] if side else "our English" for side in (source, target)]
    if rows["dropped"].all():
        raise PlainlabError(
            f"{table.path} has no row with text under both {names[0]!r} and {names[1]!r} that can be used: "
            f"{reasons(rows)}. Put each text beside its translation, or beside a verse_key such as GEN.1.1."
        )
    typed = [" ".join(texts) for texts in zip(sources, table.optional(target), strict=True)]
    return Corpus(table.path, (names[0], names[1]), rows, typed)


def drop(rows: pd.DataFrame, which: "pd.Series[bool] | list[bool]", reason: str) -> None:
    """Mark rows as dropped. A row keeps its first reason."""
    rows.loc[(rows["dropped"] == "") & pd.Series(which, rows.index), "dropped"] = reason


def reasons(rows: pd.DataFrame) -> str:
    """How many rows were dropped for each reason, for an error message."""
    groups = rows[rows["dropped"] != ""].groupby("dropped", sort=False)["row"]
    return "; ".join(f"{reason} ({len(own):,}, from row {own.iloc[0]})" for reason, own in groups)


def pairs(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows that are not dropped, as pairs: id, source, references, kind and verses."""
    kept = rows[rows["dropped"] == ""].reset_index(drop=True)
    kept["references"] = [[text] for text in kept["target"]]
    return kept[["id", "source", "references", "kind", "verses"]]


def _sides(table: Table, source: Names, target: Names) -> tuple[Names, Names]:
    """The columns of the two languages. The second is empty for a Bible with no English of its own."""
    has_keys = table.find(VERSE) is not None
    layouts = [(source, target)]
    if (source, target) == (("source",), ("target",)):
        layouts += [(KAFA, ENGLISH)] + [(LOCAL, ENGLISH), (LOCAL, ()), (KAFA, ())] * has_keys
    if has_keys and is_among(target[0], ("target", *ENGLISH)):
        layouts.append((source, ()))
    for layout in layouts:
        if all(table.find(names) is not None for names in layout if names):
            return layout
    error = table.missing(target if table.find(source) is not None else source)
    if table.plain:
        raise error
    raise PlainlabError(
        f"{error} Or set source_column and target_column to its own. A Bible needs verse_key and local."
    )


def _join_english(rows: pd.DataFrame, keys: list[str]) -> None:
    """Give each row its verses, and their English as the target."""
    english, texts = parallel.bible("eng"), list(rows["source"])
    numberings = numbering.schemes(parallel.verse_names(), english)
    spans = list(map(numbering.parse, keys))
    drop(rows, [not span for span in spans], "verse key not understood")
    names: list[list[str | None]] = [[] for _ in keys]
    merged = [False] * len(keys)
    for positions in rows.groupby("version").indices.values():
        located = numbering.locate({verse for row in positions for verse in spans[row]}, numberings)
        holder: dict[numbering.Verse, int] = {}
        for row in sorted((int(row) for row in positions if spans[row]), key=spans.__getitem__):
            book, chapter, first = spans[row][0]
            before = holder.get((book, chapter, first - 1))
            # Verses that were translated as one may stand under each of their keys.
            merged[row] = before is not None and texts[row] in (texts[before], parallel.RANGE)
            owner = before if before is not None and merged[row] else row
            found = [located.get(verse, "") for verse in spans[row]]
            names[owner] += [name for name in found if name not in names[owner]]
            holder |= dict.fromkeys(spans[row], owner)
    drop(rows, merged, "joined to the verse before")
    drop(rows, [None in own for own in names], "chapter numbered unlike our English")
    verses = [tuple(map(str, own)) if all(name in english for name in own) else () for own in names]
    drop(rows, [not own for own in verses], "no such verse in our English")
    rows["verses"], rows["target"] = verses, [" ".join(english[name] for name in own) for own in verses]
