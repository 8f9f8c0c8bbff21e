"""The settings of training and of search. The defaults are the plain ones that the papers use."""

from dataclasses import dataclass

from plainlab.errors import PlainlabError


def _require(settings: object, rule: str, **checks: bool) -> None:
    for name, holds in checks.items():
        if not holds:
            raise PlainlabError(f"{name} must be {rule}, not {getattr(settings, name)!r}.")


@dataclass(frozen=True)
class Search:
    """How an encoder-decoder chooses its output."""

    beam: int = 1  # candidates kept at each step; 1 is greedy
    length_exponent: float = 1.0  # a finished candidate scores its log probability / length ** this
    stretch: float | None = None  # an output stops at this many times its source's tokens, plus ten
    no_repeat: int | None = None  # no run of so many tokens is written twice
    write_bias: float = 0.0  # added to a copying network's gate: above 0 it copies less

    def __post_init__(self) -> None:
        _require(self, "a whole number from 1", beam=isinstance(self.beam, int) and self.beam >= 1)


@dataclass(frozen=True)
class Recipe:
    """How a network is trained."""

    max_length: int  # tokens; longer pairs are left out, and longer inputs are split
    epochs: int
    batch_size: int = 32
    learning_rate: float = 0.001  # Adam's
    vocabulary: int | None = None  # words on each side; None keeps all
    lower_targets: bool = False
    count_padding: bool = False  # whether padded positions are part of a tagger's loss
    seed: int = 0
    subwords: int | None = None  # pieces that both sides share, in place of words
    case_marks: bool = True  # whether subwords spell "Word" as "^ word"
    batch_tokens: int | None = None  # the mean of the two sides, in place of batch_size
    smoothing: float = 0.0  # the share of each target that is spread over all tokens
    warm_up: float = 0.0  # the share of the steps over which the rates rise from 0
    cool_down: float = 0.0  # and over which they fall to 0 at the end
    weight_decay: float = 0.0  # a step at the full rate shrinks the matrices by this / all steps
    muon_rate: float | None = None  # Muon's, for the hidden matrices; None leaves them to Adam
    beta_2: float = 0.999  # Adam's
    epsilon: float = 1e-7  # Adam's
    patience: int | None = None  # stop after so many epochs with no better validation loss, and keep the best
    average: int = 1  # the weights are the mean of so many epochs', up to the one that is kept
    search: Search = Search()

    def __post_init__(self) -> None:
        counts = "epochs", "batch_size", "subwords", "batch_tokens", "patience", "average"
        values = vars(self)
        _require(self, "1 or more", **{name: values[name] is None or values[name] >= 1 for name in counts})
        shares = "smoothing", "warm_up", "cool_down"
        _require(self, "from 0 to 1", **{name: 0 <= values[name] <= 1 for name in shares})


TUNED = Recipe(
    max_length=128,
    epochs=7,
    learning_rate=6e-3,
    subwords=8000,
    batch_tokens=2000,
    smoothing=0.1,
    warm_up=0.05,
    cool_down=0.5,
    weight_decay=6.0,
    muon_rate=1.2e-3,
    beta_2=0.98,
    epsilon=1e-9,
    search=Search(beam=4, stretch=2.0),
)
TUNED_SHAPE = {
    "width": 192,
    "layers": 3,
    "decoder_layers": 2,
    "expansion": 2,
    "dropout": 0.0,
    "tied": True,
    "textbook": False,
}
