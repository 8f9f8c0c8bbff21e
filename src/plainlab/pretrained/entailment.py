"""Whether a source entails an output, by a model of natural language inference."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from plainlab.batches import batched
from plainlab.cache import cached_batches
from plainlab.errors import PlainlabError
from plainlab.pretrained import embedding
from plainlab.pretrained.backend import DEVICE, identity, pretrained, torch, transformers

FILTER = "cross-encoder/nli-MiniLM2-L6-H768"  # guards outputs
JUDGE = "FacebookAI/roberta-large-mnli"  # scores them, and never chooses one
SMALL_JUDGE = "cross-encoder/nli-deberta-v3-small"
MAX_TOKENS = 512
Pairs = Sequence[tuple[str, str]]


@cache
def _classifier(name: str) -> Callable[[Pairs], list[float]]:
    network = pretrained(transformers.AutoModelForSequenceClassification, name, dtype=torch.float32).eval()
    labels = {str(label).lower(): number for number, label in network.config.id2label.items()}
    if "entailment" not in labels:
        raise PlainlabError(f"{name} has no label entailment. Name a model such as {JUDGE}.")
    tokenizer = pretrained(transformers.AutoTokenizer, name)
    options = {"truncation": True, "max_length": MAX_TOKENS, "split_special_tokens": True}

    if network.config.model_type == "roberta":
        encoder, network = embedding.reader(name, tokenizer, "cls", MAX_TOKENS), network.classifier

        def logits(pairs: Pairs) -> Any:
            rows = tokenizer(*map(list, zip(*pairs, strict=True)), **options).input_ids
            return network(torch.from_numpy(embedding.summed_states(encoder, rows))[:, None])
    else:
        network.to(DEVICE)

        def logits(pairs: Pairs) -> Any:
            texts = (map(list, zip(*batch, strict=True)) for batch in batched(list(pairs), 16))
            given = (tokenizer(*both, padding=True, return_tensors="pt", **options) for both in texts)
            return torch.cat([network(**batch.to(DEVICE)).logits for batch in given])

    return torch.inference_mode()(lambda pairs: logits(pairs).softmax(-1)[:, labels["entailment"]].tolist())


def chances(pairs: Pairs, model: str = FILTER, remember: bool = False) -> np.ndarray:
    """The probability of entailment for each (source, output). A copy is entailed, unasked.

    With `remember`, the answers are cached, and an interrupted call resumes.
    """
    asked = sorted(
        {pair for pair in pairs if pair[0] != pair[1]}, key=lambda pair: (len("".join(pair)), pair)
    )

    def answer(batch: Pairs) -> list[float]:
        return _classifier(model)(batch) if batch else []

    if remember:
        answers = cached_batches("entailment", _identity(model), batched(asked, 256), answer, "Judging")
    else:
        answers = answer(asked)
    known = dict(zip(asked, answers, strict=True))
    return np.array([known.get(pair, 1.0) for pair in pairs])


def unentailed(pairs: Pairs, judge: str = JUDGE) -> np.ndarray:
    """For each (source, output), whether the judge finds entailment less likely than not."""
    return chances(pairs, judge, remember=True) < 0.5


_identity = cache(identity)
