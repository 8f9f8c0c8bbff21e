"""The terms of a sentence by rules, which need no training data, and the terms to show a reader."""

from collections.abc import Iterator, Sequence

import regex
from bm25s.stopwords import STOPWORDS_EN_PLUS
from wordfreq import zipf_frequency

from plainlab.terms import abbreviations
from plainlab.terms.words import Span, apart, words

# On the Zipf scale 4 is ten times in a million words, and 5 is a hundred.
EVERYDAY_WORD = 4.5  # a word that is commoner than this is no term on its own
EVERYDAY_PHRASE = 5.0  # nor is a phrase of words that are all commoner than this
LONGEST = 5  # words of a term


def _listed(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words that are never part of a term: grammar, counting, praise and comparison.
_BETWEEN = frozenset(STOPWORDS_EN_PLUS) | _listed("""
    across along already also although always among amongst another around away behind beside besides beyond
    cannot could despite either else even ever every except hence however instead later less like may might
    much must neither never often onto others otherwise per perhaps rather regard seldom shall since
    sometimes still thereby therefore though throughout thus together toward towards unless unlike upon
    versus via vs well whereas whereby whether whilst whose within without would yet al et etc e.g i.e one
    two three four five six seven eight nine ten twelve twenty half twice first second third many several
    various numerous multiple fewer least overall able additional appropriate available best better certain
    comparable considerable conventional corresponding current different difficult due earlier effective
    efficient excellent frequent existing following good greater higher important larger likely lower main
    new novel particular poor possible present previous promising recent relevant resulting significant
    similar simple smaller standard state-of-the-art substantial sufficient suitable superior traditional
    typical unclear uncertain useful usual worse according including compared given proposed used using
    became become becomes began came found gave get gets got grew held kept knew known led made make makes
    met ran rose said saw seen sent shown taken took went written fell lost drawn chosen built
""")

# Verbs that science writes often and seldom uses as nouns.
_VERBS = _listed("""
    accelerate achieve add address adopt affect allow alter analyse analyze appear apply argue arise assess
    assume avoid bring build carry characterise characterize choose combine compare comprise compute collect
    conclude conduct confirm consider consist constitute construct contain contribute convert create define
    degrade demonstrate depend derive describe detect determine develop differ discuss disrupt eliminate
    employ enable enhance ensure establish evaluate examine exceed exclude exhibit exist explain exploit
    explore extend facilitate find follow generate give happen identify illustrate imply improve include
    incorporate indicate induce infer inhibit introduce investigate involve keep know lead lose maintain
    minimise minimize obtain observe occur offer outperform overcome perform permit predict prefer present
    preserve prevent produce promote propose protect prove provide provoke raise receive recommend recover
    reduce reflect rely remain remove replace represent require restrict retain reveal seem show solve
    suggest suppress take tend undergo understand utilise utilize validate vary verify
""")

# Nouns that stand for whatever a paper is about. They may end a term, but are none on their own.
_GENERIC = _listed("""
    algorithm analysis application approach author baseline case component concept conclusion data effect
    evidence evaluation example experiment extension factor feature finding formulation framework idea
    implementation improvement information intervention investigator issue measure mechanism method
    methodology model outcome paper participant patient performance problem procedure process reduction
    representation research result review scheme solution strategy structure study system task technique
    technology theory tool trial work
""")

_BEFORE_VERB = _listed(
    "we they it he she i you who which can cannot could may might must should will would not"
)
_AFTER_VERB = _listed("a an the their its our these those them it whether how")
_NOT_LAST = regex.compile(r".{2,}(?:[^e]ed|ous|less|[ai]ble|ful|ical|-(?:based|like|specific|free|term))")
_OUTSIDE_BRACKETS = regex.compile(r"\w(?:[^()\[\],;:“”\"]*[\w+#])?")
_PLURAL = regex.compile(r".{2,}(?<![sui]|ic|serie|specie|diabete|baye)s")
_ADVERB = regex.compile(r".{3,}(?<!ami|emb|pp|oma|ega|opo|erf)ly")  # not family, assembly or anomaly


def by_rules(sentences: Sequence[str]) -> list[list[Span]]:
    """The terms of each sentence as character spans, in order and not overlapping.

    A term is an abbreviation, its long form, or a run of words that looks like a noun phrase and is not
    everyday English.
    """
    return for_readers(sentences, [[] for _ in sentences])


def for_readers(
    sentences: Sequence[str], found: Sequence[Sequence[tuple[int, int, bool]]]
) -> list[list[Span]]:
    """A tagger's terms, made fit to define, with those that the rules find in the gaps.

    Each of `found` is a start, an end and whether it is generic, as "it" and "approach" are. Generic ones are
    dropped, and "hidden Markov model (HMM)" becomes two terms.
    """
    return [_for_reader(text, spans) for text, spans in zip(sentences, found, strict=True)]


def _for_reader(text: str, found: Sequence[tuple[int, int, bool]]) -> list[Span]:
    pairs = abbreviations.find(text)
    spelt_out = [span for short, long in pairs if long for span in (short, long)]
    generic = {(start, end) for start, end, is_generic in found if is_generic}
    pieces = [
        piece.span() for start, end, _ in found for piece in _OUTSIDE_BRACKETS.finditer(text, start, end)
    ]
    phrases = [s for s in [*pieces, *_phrases(text)] if s not in generic and _is_technical(text[slice(*s)])]
    return apart([*spelt_out, *phrases, *(short for short, _ in pairs)])


def _is_technical(phrase: str) -> bool:
    own = [word for word in regex.findall(r"\S*\p{L}\S*", phrase) if word.lower() not in _BETWEEN]
    if len(own) == 1 and len(own[0]) == 1:
        return False
    limit = EVERYDAY_WORD if len(own) == 1 else EVERYDAY_PHRASE
    return any(
        zipf_frequency(word, "en") < limit or not word[1:].islower()
        for word in own
        if not _is_among(word.lower(), _GENERIC)
    )


def _is_among(word: str, stems: frozenset[str]) -> bool:
    return not stems.isdisjoint([word, word.removesuffix("s"), regex.sub("ies$", "y", word)])


def _phrases(text: str) -> Iterator[Span]:
    """Runs of words between the punctuation, grammar words and likely verbs. A plural ends a run."""
    spans = words(text)
    names = [text[slice(*span)].lower() for span in spans]
    run: list[int] = []
    for at, (before, word, after) in enumerate(zip(["", *names], names, [*names[1:], ""], strict=False)):
        if inside := _may_be_in_term(before, word, after):
            run.append(at)
        if not (inside and after) or _PLURAL.fullmatch(word):
            while run and _NOT_LAST.fullmatch(names[run[-1]]):
                run.pop()
            if run:
                yield spans[run[-LONGEST:][0]][0], spans[run[-1]][1]
            run = []


def _may_be_in_term(before: str, word: str, after: str) -> bool:
    if not regex.match(r"[\d-]*[\p{Latin}\p{Greek}]", word) or word in _BETWEEN or _ADVERB.fullmatch(word):
        return False
    return not (before in _BEFORE_VERB or after in _AFTER_VERB or _is_verb(before, word))


def _is_verb(before: str, word: str) -> bool:
    stem = regex.sub("(?:ed|ing|es|s)$", "", word)
    if not _VERBS.isdisjoint([word, stem, f"{stem}e", regex.sub("i$", "y", stem)]):
        return True
    if _PLURAL.fullmatch(word):  # "exposes" is a verb because "exposed" is the commoner
        return zipf_frequency(f"{stem}ed", "en") > zipf_frequency(word, "en")
    return word.endswith(("ed", "ing")) and before not in _BETWEEN and bool(_PLURAL.fullmatch(before))
