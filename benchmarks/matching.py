"""Matching terms to a glossary, against a loop over thefuzz's `extractOne`: speed, and right answers.

    python benchmarks/matching.py

The entries are WordNet's nouns, filled up with pairs of its words. The terms are made from them by rule, so
their answers are known. The loop would take many minutes, so it runs on a random subset and is scaled up.
"""

import argparse
import random
import string
import time

import pandas as pd
from thefuzz import process

from plainlab.data.definitions import wordnet
from plainlab.terms.matching import guarded

CUTOFF = 91  # just above the 90 that thefuzz gives to a headword inside a term
ABSENT = "not in the glossary"


def mistyped(word, rng):
    """One inner letter swapped, doubled, dropped or replaced. Only some of these can be mended safely."""
    at = rng.randrange(1, len(word) - 1)
    one, other = word[at : at + 2]
    typed = [other + one, one + one + other, other, rng.choice(string.ascii_lowercase) + other]
    return word[:at] + rng.choice(typed) + word[at + 2 :]


KINDS = {
    "as written": lambda word, rng: word,
    "capitalised": lambda word, rng: word.title(),
    "plural": lambda word, rng: word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s"),
    "hyphenated": lambda word, rng: word.replace(" ", "-"),
    "mistyped": mistyped,
    ABSENT: lambda word, rng: word,
}


def problem(term_count, entry_count, rng):
    """Entries, terms with their kind and origin, and each of WordNet's headwords' senses."""
    senses = wordnet().groupby("term")["definition"].agg(set).to_dict()
    words = [word for word in senses if len(word) > 3 and word.islower() and not word.endswith("y")]
    terms = pd.DataFrame({"origin": rng.sample(words, term_count)})
    terms["kind"] = [rng.choice(list(KINDS)) for _ in range(term_count)]
    terms["term"] = [KINDS[kind](origin, rng) for origin, kind in terms.to_numpy()]
    absent = set(terms.loc[terms["kind"] == ABSENT, "origin"])
    entries = dict.fromkeys(word for word in senses if word not in absent)
    single = [word for word in words if " " not in word]
    while len(entries) < entry_count:
        if (pair := " ".join(rng.sample(single, 2))) not in senses:
            entries[pair] = None
    return rng.sample(list(entries), len(entries)), terms, senses


def timed(function):
    wall, cpu = time.perf_counter(), time.process_time()
    return function(), time.perf_counter() - wall, time.process_time() - cpu


def verdicts(terms, found, senses):
    """An answer is right if it shares a sense with the headword that the term was made from."""
    return [
        "none"
        if term not in found
        else "right"
        if senses[origin] & senses.get(found[term], set())
        else "wrong"
        for term, origin in zip(terms["term"], terms["origin"], strict=True)
    ]


def main(term_count, entry_count, subset_count):
    entries, terms, senses = problem(term_count, entry_count, random.Random(0))
    subset = terms.head(subset_count)  # the terms are in random order
    ours, *our_times = timed(lambda: guarded(terms["term"].tolist(), entries))
    peer, *peer_times = timed(lambda: {term: process.extractOne(term, entries) for term in subset["term"]})
    print(f"{len(terms):,} terms against {len(entries):,} entries; our time includes building the index.")
    for clock, our, part in zip(("wall", "CPU"), our_times, peer_times, strict=True):
        whole = part * len(terms) / len(subset)
        print(
            f"{clock:4}: thefuzz {whole:,.0f} s (scaled from {part:.1f} s for {len(subset)} random terms), "
            f"ours {our:.2f} s, x{whole / our:,.0f}"
        )
    systems = {
        "ours": ours,
        "thefuzz": {term: headword for term, (headword, _) in peer.items()},
        f"thefuzz from {CUTOFF}": {
            term: headword for term, (headword, score) in peer.items() if score >= CUTOFF
        },
    }
    answers = pd.DataFrame({name: verdicts(subset, found, senses) for name, found in systems.items()})
    order = ["right", "wrong", "none"]
    print(f"\nAnswers for those {len(subset)} terms:")
    print(answers.apply(lambda own: own.value_counts().reindex(order, fill_value=0)).T.to_string())
    print("\nOur answers for all the terms:")
    table = pd.crosstab(terms["kind"], pd.Series(verdicts(terms, ours, senses)), margins=True)
    print(table.reindex(columns=order, fill_value=0).rename_axis(index=None, columns=None).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--terms", type=int, default=10_000)
    parser.add_argument("--entries", type=int, default=100_000, help="at least; all of WordNet's are kept")
    parser.add_argument("--subset", type=int, default=120, help="terms that thefuzz is timed on")
    arguments = parser.parse_args()
    main(arguments.terms, arguments.entries, arguments.subset)
