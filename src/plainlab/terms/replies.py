"""An instruction model's replies of one sentence."""

from collections.abc import Sequence

from plainlab.pretrained.chat import Chat
from plainlab.replies import Reply, Request, sentence_is_done

TOKENS = 56


def one_sentence(chat: Chat, requests: Sequence[tuple[str, str]], label: str) -> list[Reply]:
    """A reply to each (request, first words of the answer), stopped just after its first sentence."""
    return chat.answer([Request(*request, TOKENS) for request in requests], sentence_is_done, label)
