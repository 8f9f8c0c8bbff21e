"""Text to pieces of words and back, with nothing unknown and nothing lost."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import regex
import sentencepiece

from plainlab.cache import cached
from plainlab.data import spelling
from plainlab.errors import PlainlabError
from plainlab.seq2seq.vocabulary import END, PAD, SPECIAL, START, UNKNOWN

TAGS = range(len(SPECIAL), len(SPECIAL) + 16)  # of languages to write; the spare ones serve later training
BYTES = 256  # pieces that spell any character which training never saw
ESCAPES = {"^": "^^", "▁": "^_"}  # our case mark, and SentencePiece's space
CAPITAL = regex.compile(r"(?<!\w)\p{Lu}(?!\p{Lu})")
MARKED = regex.compile(r"\^([\^_])|\^ ?(\w?)")


def _marked(text: str, case_marks: bool) -> bytes:
    def lower(found: regex.Match) -> str:
        small = found[0].lower()
        return f"^ {small}" if small[0].upper() == found[0] and len(small) == 1 else found[0]

    text = spelling.normalise(text).translate(str.maketrans(ESCAPES))
    return (CAPITAL.sub(lower, text) if case_marks else text).encode(errors="replace")


@dataclass(frozen=True)
class Subwords:
    """Byte-pair encoding. With case marks, "The" and "the" share their pieces."""

    model: bytes  # SentencePiece's
    case_marks: bool

    @classmethod
    def fit(cls, texts: Iterable[str], size: int, case_marks: bool = True) -> "Subwords":
        """Up to `size` pieces learnt from the texts, beside the special tokens, the tags and the bytes."""
        distinct = sorted(set(texts))

        def learn(folder: Path) -> None:
            marked = [_marked(text, case_marks) for text in distinct]
            letters = len(set(b" ".join(marked).decode()) | {" "})
            if size < letters:
                raise PlainlabError(
                    f"The texts have {letters} different characters. Raise subwords above that."
                )
            model = io.BytesIO()
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=iter(marked),
                model_writer=model,
                model_type="bpe",
                vocab_size=size + TAGS.stop + BYTES,
                hard_vocab_limit=False,
                character_coverage=1.0,
                byte_fallback=True,
                normalization_rule_name="identity",
                split_by_number=False,  # 7 is a letter in Omotic spelling
                max_sentence_length=2**20,
                control_symbols=[f"<tag{tag}>" for tag in TAGS],
                pad_id=PAD,
                bos_id=START,
                eos_id=END,
                unk_id=UNKNOWN,
                minloglevel=2,
            )
            (folder / "model").write_bytes(model.getvalue())

        return cls(
            (cached("subwords", [distinct, size, case_marks], learn) / "model").read_bytes(), case_marks
        )

    @cached_property
    def _processor(self) -> sentencepiece.SentencePieceProcessor:
        return sentencepiece.SentencePieceProcessor(model_proto=self.model)

    @cached_property
    def words(self) -> list[str]:
        """Each token as it is shown. ▁ is the space before a word."""
        return SPECIAL + self._processor.id_to_piece(list(range(len(SPECIAL), len(self))))

    def __len__(self) -> int:
        return len(self._processor)

    def encode(self, text: str) -> list[int]:
        return self._processor.encode(_marked(text, self.case_marks))

    def decode(self, indices: Iterable[int]) -> str:
        text = self._processor.decode([index for index in indices if index >= TAGS.stop])
        return MARKED.sub(lambda found: found[1].replace("_", "▁") if found[1] else found[2].upper(), text)
