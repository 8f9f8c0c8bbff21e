"""Trials for a ranker of definitions: each term's gold definition among those of its nearest neighbours."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from plainlab.data import definitions, sample
from plainlab.metrics.scores import score_mean
from plainlab.terms.choice import preprocess
from plainlab.text import match_key

WRONG = 4  # candidates beside the right one

# DETECH keeps apart concepts that differ only in these words, yet one's definition would serve the other.
_ALIKE = [
    "disease disorder illness condition",
    "gut intestinal gastrointestinal enteric",
    "microbiota microbiome flora",
    "microorganism microbe microbial",
    "therapy treatment intervention",
    "mental psychiatric psychological",
    "neural neuronal neurological",
    "change alteration shift",
    "adverse side",
    "drug medication",
]
_SAME_AS = {stem: stems[0] for stems in (preprocess(words).split() for words in _ALIKE) for stem in stems}


def load(profile: str) -> tuple[str, pd.DataFrame]:
    """A profile's data set, by its name in scores.csv, and its trials.

    On real data the terms are DETECH's test concepts that its training files lack, with no sentences, and
    the wrong candidates are from both splits.
    """
    if profile == "sample":
        sources = sample.sentences().rename(columns={"id": "snt_id"})[["snt_id", "source"]]
        return "sample-candidates", among_neighbours(
            sample.definitions().merge(sample.terms()).merge(sources)
        )
    data = definitions.detech_unseen()
    unseen = data.gold.assign(definition=data.gold["references"].str[0])
    concepts = pd.concat([unseen, data.glossary])[["term", "definition"]]
    trials = among_neighbours(concepts.assign(snt_id="concepts", source=""))
    return "detech-candidates", trials[trials["term"].isin(unseen["term"])].reset_index(drop=True)


def among_neighbours(concepts: pd.DataFrame) -> pd.DataFrame:
    """Candidates for each of the concepts (snt_id, source, term, definition), with def_id and `right`.

    Neighbours share the most runs of letters, in their terms and in their definitions, so no ranker has a say
    in them. Synonyms are no neighbours. The order of a term's candidates does not tell which is right.
    """
    concepts = concepts.drop_duplicates("term").sort_values("definition", ignore_index=True)
    likeness = _likeness(concepts["term"]) + _likeness(concepts["definition"])
    for keys in (concepts["term"].map(_meaning), concepts["definition"].map(match_key)):
        codes = pd.factorize(keys)[0]
        likeness[codes[:, None] == codes] = -np.inf
    rows = []
    for own, row in enumerate(likeness):
        nearest = [other for other in np.argsort(-row, kind="stable") if row[other] > -np.inf][:WRONG]
        rows += [(own, other) for other in sorted([own, *nearest])]
    asked, offered = np.array(rows).T
    trials = concepts.loc[asked, ["snt_id", "source", "term"]].reset_index(drop=True)
    return trials.assign(
        def_id=offered.astype(str),
        definition=concepts["definition"].to_numpy()[offered],
        right=asked == offered,
    )


def baselines(trials: pd.DataFrame, seed: int) -> dict[str, np.ndarray]:
    """Scores that need no model: chance, and the share of the term's word stems that a definition has."""
    terms, texts = (
        trials[name].map(lambda text: set(preprocess(text).split())) for name in ("term", "definition")
    )
    shared = [len(term & text) / max(len(term), 1) for term, text in zip(terms, texts, strict=True)]
    return {"shuffle": np.random.default_rng(seed).random(len(trials)), "word-overlap": np.array(shared)}


def score_trials(dataset: str, trials: pd.DataFrame, scores: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Rows of scores.csv, mrr and p@1, for each system's scores of the trials' rows. Higher ranks first.

    A tie earns the mean over all its orders.
    """
    rows = []
    for system, values in scores.items():
        terms = trials.assign(score=np.asarray(values)).groupby(["snt_id", "term"])["score"]
        first, last = (terms.rank(method=tie, ascending=False)[trials["right"]] for tie in ("min", "max"))
        places = [np.arange(start, end + 1) for start, end in zip(first, last, strict=True)]
        signature = f"mean over terms|wrong:{WRONG} nearest by tf-idf|ties:averaged"
        rows += [
            score_mean(dataset, system, "mrr", [(1 / own).mean() for own in places], f"mrr|{signature}"),
            score_mean(dataset, system, "p@1", [(own == 1).mean() for own in places], f"p@1|{signature}"),
        ]
    return pd.concat(rows, ignore_index=True)


def _likeness(texts: pd.Series) -> np.ndarray:
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5)).fit_transform(texts)
    return (vectors @ vectors.T).toarray().round(9)  # the order of adding must not break a tie


def _meaning(term: str) -> str:
    return " ".join(sorted({_SAME_AS.get(stem, stem) for stem in preprocess(term).split()}))
