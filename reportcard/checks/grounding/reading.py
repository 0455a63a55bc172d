"""What is known of one claim after it has been read against the sources."""

from dataclasses import dataclass, field

from reportcard.backends.entailment import Entailment
from reportcard.checks.grounding.claims import Claim
from reportcard.checks.grounding.search import Hit, Library
from reportcard.checks.grounding.values import Values
from reportcard.model import Reply

_QUESTION_WORDS = 45
_SURELY_TALK = 1.0


@dataclass(eq=False)
class Reading:
    claim: Claim
    reply: Reply
    library: Library
    hits: list[Hit] = field(default_factory=list)
    values: Values = field(default_factory=Values)
    readable: bool = True
    """Whether the claim and its nearest passage are in English."""
    verbatim: bool = False
    talk: float = 0.0
    """The log-odds that this is only talk after all."""
    kinship: list[float] = field(default_factory=list)
    """For each word that no source holds, its cosine to the nearest word that one does."""
    rivalry: float | None = None
    """How much better another figure of the source fits the question than the claim's does."""
    entailments: list[Entailment] = field(default_factory=list)
    """Against the narrow premise and then, unless that settled it, against the wide one."""

    @property
    def question(self) -> str:
        return " ".join((self.reply.question or "")[-600:].split()[-_QUESTION_WORDS:])

    @property
    def is_talk(self) -> bool:
        return self.readable and self.talk > _SURELY_TALK and not self.values.any_figure
