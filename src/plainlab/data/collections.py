"""Collections to search: abstracts, queries and, where there are any, judgments of relevance."""

import ast
import re
import tarfile
import zipfile
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from plainlab.data import catalog, inputs, sample
from plainlab.errors import PlainlabError
from plainlab.text import match_key

_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_CACM_DATE = re.compile(r"(CACM.*|\w+, )\d{4}\.?")  # one record's date lacks the journal's name
_CACM_STAMP = re.compile(r"^CA\d{5}", re.MULTILINE)
_CRANFIELD_FIELDS = re.compile(r"(\d+)\n\.T\n(.*?)^\.A\n.*?^\.W\n(.*)", re.DOTALL | re.MULTILINE)


class Collection(NamedTuple):
    """What one retrieval experiment needs. `name` is its `dataset` in scores.csv."""

    name: str
    corpus: pd.DataFrame  # id, title, abstract, and perhaps `notes`: searched, but never read out
    queries: pd.DataFrame  # topic_id, query_id, query_text
    qrels: pd.DataFrame | None  # query_id, doc_id, relevance (higher is better, 0 is not relevant)


def load(
    profile: str, corpus: Path | None, queries: Path | None, qrels: Path | None, on_server: bool = False
) -> list[Collection]:
    """The user's collection if any file or a server is named, or else those of the profile."""
    if corpus or queries or qrels or on_server:
        return [from_files(corpus, queries, qrels, on_server)]
    if profile == "sample":
        return [Collection("sample", sample.corpus(), sample.queries(), sample.qrels())]
    return [scifact(), cacm(), cranfield()]


def from_files(
    corpus: Path | None, queries: Path | None, qrels: Path | None, on_server: bool = False
) -> Collection:
    """A user's collection, less any judgments of other queries. On a server, its corpus is empty."""
    if corpus and on_server:
        raise PlainlabError(
            "Set either `corpus` or `search_url`. To put a corpus on a server, call "
            "plainlab.retrieval.server.upload first."
        )
    if corpus is None and not on_server:
        raise PlainlabError(
            f"There is nothing to search for {queries or qrels}: set `corpus` to a file with the columns "
            "id, title and abstract, or set `search_url` and `search_index`."
        )
    if queries is None:
        raise PlainlabError(
            f"There are no queries to ask of {corpus or 'the server'}: set `queries` to a file with the "
            "columns query_id and query_text."
        )
    documents = (
        inputs.read_corpus(corpus) if corpus else pd.DataFrame(columns=["id", "title", "abstract"], dtype=str)
    )
    asked = inputs.read_queries(queries)
    if qrels is None:
        return Collection("user", documents, asked, None)
    judged = inputs.read_qrels(qrels)
    check_ids(judged["query_id"], qrels, asked["query_id"], queries)
    if corpus:
        check_ids(judged["doc_id"], qrels, documents["id"], corpus)
    return Collection("user", documents, asked, judged[judged["query_id"].isin(asked["query_id"])])


def check_ids(judged: pd.Series, qrels: Path | str, ids: pd.Series, origin: Path | str) -> None:
    """Refuse judgments none of whose ids is known, which would score 0 for no fault of the search."""
    if not judged.isin(ids).any():
        raise PlainlabError(
            f"No {judged.name} of {qrels} is in {origin}: the first has ids such as "
            f"{judged.iloc[0]!r}, the second such as {ids.iloc[0]!r}. Write them the same way."
        )


def sizes(collection: Collection) -> dict[str, str | int]:
    """A row for a table of collections."""
    corpus, qrels = collection.corpus, collection.qrels
    documents = {"documents": len(corpus), "with no abstract": int((corpus["abstract"] == "").sum())}
    return {
        "dataset": collection.name,
        **(documents if len(corpus) else {}),
        "queries": len(collection.queries),
        "judged queries": 0 if qrels is None else qrels["query_id"].nunique(),
        "judgments": 0 if qrels is None else len(qrels),
    }


def scifact() -> Collection:
    """5,183 biomedical abstracts, and BEIR's 300 test claims as queries."""
    with zipfile.ZipFile(catalog.file("scifact", "scifact.zip")) as archive:
        table = pd.read_csv(archive.open("corpus_train.csv"), dtype=str, keep_default_na=False)
    corpus = pd.DataFrame(
        {"id": table["doc_id"], "title": table["title"], "abstract": table["abstract"].map(join_quoted)}
    )
    claims = pd.read_csv(catalog.file("scifact", "*.tsv.gz"), sep="\t", header=None, dtype=str, quoting=3)
    qrels = inputs.read_qrels(catalog.file("scifact", "qrels.*"))
    return Collection("scifact", corpus, _queries(dict(zip(claims[0], claims[1], strict=True))), qrels)


def scifact_training() -> Collection:
    """The same abstracts with SciFact's training claims, on which to choose settings.

    A claim's cited abstracts are its relevant ones, as in BEIR. Claims that equal a test query are left out.
    """
    test = scifact()
    with zipfile.ZipFile(catalog.file("scifact", "scifact.zip")) as archive:
        claims = pd.read_csv(archive.open("claims_train.csv"), dtype=str).drop_duplicates("id")
    claims = claims[~claims["claim"].map(match_key).isin(test.queries["query_text"].map(match_key))]
    cited = claims.assign(doc_id=claims["cited_doc_ids"].str.findall(r"\d+")).explode("doc_id")
    qrels = pd.DataFrame({"query_id": cited["id"], "doc_id": cited["doc_id"], "relevance": 1})
    asked = _queries(dict(zip(claims["id"], claims["claim"], strict=True)))
    return Collection("scifact-train", test.corpus, asked, qrels.drop_duplicates(ignore_index=True))


def scifact_evidence(split: str) -> pd.DataFrame:
    """Claims with an abstract that bears on them: query_text, text, and `evidence`, the sentences that do.

    The split is "train", or "validation" for the claims that are BEIR's test queries.
    """
    with zipfile.ZipFile(catalog.file("scifact", "scifact.zip")) as archive:
        claims = pd.read_csv(archive.open(f"claims_{split}.csv"), dtype=str).dropna(subset="evidence_doc_id")
        abstracts = pd.read_csv(archive.open("corpus_train.csv"), dtype=str).set_index("doc_id")["abstract"]
    rows = []
    for (claim, document), places in claims.groupby(["claim", "evidence_doc_id"])["evidence_sentences"]:
        own = [join_quoted(quoted) for quoted in _QUOTED.findall(abstracts[str(document)])]
        rows.append((claim, " ".join(own), [own[int(at)] for at in re.findall(r"\d+", " ".join(places))]))
    return pd.DataFrame(rows, columns=["query_text", "text", "evidence"])


def cacm() -> Collection:
    """3,204 records of a computing journal, and the 52 queries that were judged."""
    with tarfile.open(catalog.file("cacm", "cacm.tar.gz")) as archive:
        pages = {Path(member.name).stem: _text(archive, member) for member in archive if member.isfile()}
    corpus = pd.DataFrame([{"id": name, **cacm_record(pages[name])} for name in sorted(pages)])
    qrels = inputs.read_qrels(catalog.file("cacm", "qrels.cacm.txt"))
    # The judgments say CACM-46 for the record CACM-0046. Left so, 55 of them could never be met.
    qrels["doc_id"] = "CACM-" + qrels["doc_id"].str.removeprefix("CACM-").str.zfill(4)
    topics = catalog.file("cacm", "topics.cacm.txt").read_text(encoding="ascii")
    queries = _queries(dict(re.findall(r"<DOCNO> (\d+) </DOCNO>(.*?)</DOC>", topics, re.DOTALL)))
    judged = queries[queries["query_id"].isin(qrels["query_id"])].reset_index(drop=True)
    return Collection("cacm", corpus, judged, qrels)


def cranfield() -> Collection:
    """1,400 abstracts on aeronautics and 225 queries, with four grades of relevance."""
    with tarfile.open(catalog.file("cranfield", "cran.tar.gz")) as archive:
        return parse_cranfield(*(_text(archive, name) for name in ("cran.all.1400", "cran.qry", "cranqrel")))


def join_quoted(sentences: str) -> str:
    """The text of a list of quoted sentences that has no commas between them."""
    return _one_line(" ".join(ast.literal_eval(quoted) for quoted in _QUOTED.findall(sentences)))


def cacm_record(page: str) -> dict[str, str]:
    """A record's title, its abstract if it has one, and its notes: date, authors and keywords."""
    text = _CACM_STAMP.split(page.partition("<pre>")[2])[0]  # citation numbers follow the clerk's stamp
    title, *blocks = (_one_line(block) for block in re.split(r"\n\s*\n", text.strip()))
    date = next(at for at, block in enumerate(blocks) if _CACM_DATE.fullmatch(block))
    abstract = " ".join(block for block in blocks[:date] if block != "None")
    return {"title": title, "abstract": abstract, "notes": " ".join(blocks[date:])}


def parse_cranfield(documents: str, queries: str, judgments: str) -> Collection:
    """Cranfield's three files, with its grades turned round: 4 is a complete answer, 0 is none."""
    rows = []
    for record in re.split(r"(?m)^\.I ", documents)[1:]:
        ((number, title, abstract),) = _CRANFIELD_FIELDS.findall(record)
        abstract = re.sub(r"(?m)^\.[ABW]$", "", abstract)  # three abstracts hold stray field marks
        rows.append((number, _one_line(title), _one_line(abstract)))
    # The judgments number the queries by their position, not by the number after ".I".
    texts = re.split(r"(?m)^\.I \d+\n\.W$", queries)[1:]
    asked = _queries({str(position): text for position, text in enumerate(texts, 1)})
    judged = [
        (query, document, 5 - int(grade) if int(grade) > 0 else 0)
        for query, document, grade in map(str.split, judgments.strip().splitlines())
    ]
    return Collection(
        "cranfield",
        pd.DataFrame(rows, columns=["id", "title", "abstract"]),
        asked,
        pd.DataFrame(judged, columns=["query_id", "doc_id", "relevance"]),
    )


def _queries(texts: dict[str, str]) -> pd.DataFrame:
    """Each query as a topic of its own."""
    rows = [(name, name, _one_line(text)) for name, text in texts.items()]
    return pd.DataFrame(rows, columns=["topic_id", "query_id", "query_text"])


def _text(archive: tarfile.TarFile, member: tarfile.TarInfo | str) -> str:
    file = archive.extractfile(member)
    assert file is not None  # the archive's checksum is known
    return file.read().decode("ascii").replace("\r\n", "\n")  # Cranfield's queries end lines so


def _one_line(text: str) -> str:
    return " ".join(text.split())
