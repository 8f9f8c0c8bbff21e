"""The ways of writing one term: case, hyphens, spacing, possessives, accents, Greek letters, British and
American spellings, plurals and typing slips. Each rule is narrow, as one letter can make another term."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from plainlab.terms.choice import STOP_WORDS
from plainlab.text import plain_spaces

_HYPHEN = re.compile(r"(?<=\w)[-‐‑–](?=\w)")
_POSSESSIVE = re.compile(r"(?<=\w)'s\b|(?<=s)'(?!\w)")
_WORD = re.compile(r"[^\W\d_]+")
_NUMBERED = re.compile(r"\b(type|phase|stage|grade|class) (i{1,3}|iv)\b")
_LETTERS = str.maketrans("’ʼµ₀₁₂₃₄₅₆₇₈₉", "''μ0123456789") | str.maketrans(
    {"æ": "ae", "œ": "oe", "ﬁ": "fi", "ﬂ": "fl"}
)
# Names become letters, not letters names, so that a μg is no mug.
_GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_NEED_ACCENTS = {"chargé", "exposé", "lamé", "maté", "pâté", "résumé", "rosé", "saké"}
# Both spellings become one, which need not be either. The stems keep four from for, and timbre from timber.
_DIALECTS = [
    (re.compile(pattern), common)
    for pattern, common in {
        r"(arm|behavi|col|fav|flav|harb|hon|hum|lab|neighb|od|rum|tum|vap|vig)our": r"\1or",
        r"(calib|cent|fib|goit|lit|met|theat|tit)re(?=s?$)": r"\1er",
        r"(?<=...)iz(?=(?:e[drs]?|ers|ing|able|ations?)$)": "is",
        r"(?<=l)yz(?=(?:e[dr]?|ers|ing)$)": "ys",
        r"(?<=h)ae(?=m[aeio])|ae(?=mi[ac]|sth|tiol)|(?<=gyn)ae|(?<=pal)ae(?=o)": "e",
        r"(?<=[cfp])ae(?=c[aeu]|di|sar|sium)": "e",
        r"oe(?=dem|soph|str[aiou])|(?<=f)oe(?=t)|(?<=^c)oe(?=lia)|(?<=rrh)oe|(?<=pn)oe|(?<=am)oe(?=b)": "e",
        r"(channel|counsel|label|level|model|signal|travel|tunnel)l(?=ing|ed|[eo]r)": r"\1",
        r"(analog|catalog|dialog|homolog|ortholog|paralog)ue": r"\1",
        r"(defen|licen|offen)ce": r"\1se",
        r"programme(?=s?$)": "program",
        r"^haem$": "heme",
        r"^leuco": "leuko",
        r"^mould": "mold",
        r"^grey$": "gray",
        "sulph": "sulf",
        "aluminium": "aluminum",
        "artefact": "artifact",
        "ageing$": "aging",
    }.items()
]
_ANY_DIALECT = re.compile("|".join(pattern.pattern for pattern, _ in _DIALECTS))
_IRREGULAR_PLURALS = {
    "alga": "algae", "alveolus": "alveoli", "atrium": "atria", "axis": "axes", "bacillus": "bacilli",
    "bacterium": "bacteria", "corpus": "corpora", "cortex": "cortices", "criterion": "criteria",
    "fungus": "fungi", "ganglion": "ganglia", "genus": "genera", "index": "indices", "larva": "larvae",
    "locus": "loci", "matrix": "matrices", "mitochondrion": "mitochondria", "mouse": "mice",
    "nucleus": "nuclei", "phenomenon": "phenomena", "phylum": "phyla", "spectrum": "spectra",
    "stimulus": "stimuli", "taxon": "taxa", "vertebra": "vertebrae", "vertex": "vertices",
}  # fmt: skip
# These look like the plural of another word. Such a list is never complete.
_NOT_PLURALS = {
    "acoustics", "aids", "bellows", "dynamics", "economics", "ethics", "genetics", "genus", "graphics",
    "hives", "humanities", "lens", "linguistics", "logistics", "mechanics", "mons", "news", "optics",
    "physics", "pragmatics", "robotics", "semantics", "shingles", "species", "statics", "taxis",
}  # fmt: skip
_SHORTEST_SLIP = 8  # letters


def spellings(term: str) -> list[str]:
    """Forms that the other ways of writing a term share: with hyphens as spaces, and then closed up."""
    plain = _POSSESSIVE.sub("", unicodedata.normalize("NFC", plain_spaces(term)).lower().translate(_LETTERS))
    plain = _WORD.sub(lambda word: _common(word[0]), plain)
    opened = _NUMBERED.sub(_in_digits, _HYPHEN.sub(" ", plain))
    closed = _HYPHEN.sub(_unless_numbers, plain)
    return list(dict.fromkeys([opened, closed, *_compound(opened)]))


def plurals(spelling: str) -> list[str]:
    """The spelling with its last word in the plural."""
    before, space, word = spelling.rpartition(" ")
    if len(word) < 3:  # "vitamin a", "vitamin as"
        return []
    if word.endswith("sis") and word != "synapsis":  # or the common "synapses" would have two singulars
        plural = word[:-2] + "es"
    elif word.endswith(("s", "x", "z", "ch", "sh")):
        plural = word + "es"
    else:
        plural = re.sub(r"(?<![aeiou])y$", "ie", word) + "s"
    forms = [plural, _IRREGULAR_PLURALS.get(word)]
    return [before + space + form for form in forms if form and form not in _NOT_PLURALS]


def slips(word: str) -> Iterator[str]:
    """What a long word may have been meant as: with two inner letters swapped, or one doubled or undoubled.

    A wrong, missing or extra letter is not forgiven: it makes butanal of butanol, and ethanol of methanol.
    """
    if len(word) >= _SHORTEST_SLIP and word.isascii() and word.isalpha():
        for at in range(1, len(word) - 2):
            before, one, other, after = word[:at], word[at], word[at + 1], word[at + 2 :]
            yield before + one + after if one == other else before + other + one + after
            yield before + one + one + other + after


@lru_cache(maxsize=2**17)
def _common(word: str) -> str:
    """One form for a word's spellings. Only Latin letters lose their accents."""
    if not word.isascii() and len(word) > 1 and word not in _NEED_ACCENTS:
        bare = re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", word))
        word = unicodedata.normalize("NFC", bare)
    if _ANY_DIALECT.search(word):
        for pattern, common in _DIALECTS:
            word = pattern.sub(common, word)
    return _GREEK.get(word, word)


def _in_digits(numbered: re.Match[str]) -> str:
    return f"{numbered[1]} {['i', 'ii', 'iii', 'iv'].index(numbered[2]) + 1}"


def _unless_numbers(hyphen: re.Match[str]) -> str:
    """1-2 is not 12."""
    return "-" if (hyphen.string[hyphen.start() - 1] + hyphen.string[hyphen.end()]).isdigit() else ""


def _compound(spelling: str) -> list[str]:
    """Two words as one: "health care" and "IL 6", but not "a typical" or "over time"."""
    first, _, last = spelling.partition(" ")
    if first.isalpha() and last.isalnum() and STOP_WORDS.isdisjoint([first, last]):
        return [first + last] if last.isdigit() or min(len(first), len(last)) >= 3 else []
    return []
