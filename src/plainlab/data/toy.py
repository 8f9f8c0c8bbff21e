"""An artificial verb-final, suffixing language, for trying translation with no download.

Nobody speaks it, and it is modelled on no real language. Its roots are made of letters drawn at random.
"""

import random

import pandas as pd

NOUNS = ["farmer", "teacher", "dog", "goat", "bird", "doctor", "girl", "boy", "horse", "king", "cat", "cook"]
VERBS = ["call", "follow", "help", "visit", "greet", "pull", "paint", "warn"]
ADJECTIVES = ["old", "young", "small", "tall", "quiet", "happy"]
PLACES = ["field", "market", "river", "school", "forest"]
PLURAL, OBJECT, NEAR, PAST, NEGATIVE = "-ix", "-um", "-oq", "-ez", "-av"


def pairs(count: int = 1500, seed: int = 0) -> pd.DataFrame:
    """Distinct sentences in the toy language, each with its English."""
    chance = random.Random(seed)
    syllables = [first + vowel + last for first in "vxzq" for vowel in "aeiou" for last in "bfgk"]
    english = NOUNS + VERBS + ADJECTIVES + PLACES
    roots = dict(zip(english, chance.sample(syllables, len(english)), strict=True))

    def phrase(suffix: str) -> tuple[list[str], list[str], bool]:
        noun, plural = chance.choice(NOUNS), chance.random() < 0.3
        adjectives = chance.sample(ADJECTIVES, chance.random() < 0.4)
        toy = [roots[noun] + PLURAL * plural + suffix, *(roots[word] for word in adjectives)]
        return toy, ["the", *adjectives, noun + "s" * plural], plural

    made: dict[str, str] = {}
    while len(made) < count:
        (subject, the_subject, plural), (thing, the_thing, _) = phrase(""), phrase(OBJECT)
        verb, past, negative = chance.choice(VERBS), chance.random() < 0.5, chance.random() < 0.2
        places = chance.sample(PLACES, chance.random() < 0.3)
        if negative:
            action = ["did" if past else "do" if plural else "does", "not", verb]
        else:
            action = [verb + ("ed" if past else "" if plural else "s")]
        toy = [*subject, *(roots[place] + NEAR for place in places), *thing]
        toy.append(roots[verb] + PAST * past + NEGATIVE * negative)
        words = [*the_subject, *action, *the_thing, *(f"near the {place}" for place in places)]
        made[" ".join(toy).replace("-", "").capitalize() + "."] = " ".join(words).capitalize() + "."
    ids = [f"toy-{number}" for number in range(1, count + 1)]
    return pd.DataFrame({"id": ids, "source": list(made), "references": [[text] for text in made.values()]})
