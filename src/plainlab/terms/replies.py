"""An instruction model's replies of one sentence. They are cached under this module's code alone."""

from collections.abc import Sequence

from plainlab.pretrained.chat import Chat, Reply, answer
from plainlab.text import sentences

TOKENS = 56


def one_sentence(chat: Chat, requests: Sequence[tuple[str, str]], label: str) -> list[Reply]:
    """A reply to each (request, first words of the answer), stopped just after its first sentence."""
    return answer(chat, requests, TOKENS, _is_done, label)


def _is_done(reply: str) -> bool:
    return "\n" in reply.lstrip() or len(sentences(reply)) > 1
