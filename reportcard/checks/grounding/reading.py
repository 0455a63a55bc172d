"""What is known of one claim after it has been read against the sources."""

import re
from dataclasses import dataclass, field

from reportcard.backends.entailment import Entailment
from reportcard.checks.grounding.claims import Claim
from reportcard.checks.grounding.search import Hit, Library
from reportcard.checks.grounding.talk import TALK_STEMS, telling_stems
from reportcard.checks.grounding.values import Values
from reportcard.model import Reply
from reportcard.text.terms import content_stems

_QUESTION_WORDS = 45
_SURELY_TALK = 1.0
_TALK_WORDS = 6
_DEED = re.compile(r"(?:I|We)(?:['’]ve| have) (?:\w+ed|gone|sent|put|made|set|let|taken|told|given)\b")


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
    rivalry: float = 0.0
    """How much better another figure of the source fits the question than the claim's does."""
    entailments: list[Entailment] = field(default_factory=list)
    """Against the narrow premise and then, unless that settled it, against the wide one."""

    @property
    def question(self) -> str:
        return " ".join((self.reply.question or "")[-600:].split()[-_QUESTION_WORDS:])

    @property
    def repeats_earlier_turn(self) -> bool:
        said = " ".join(turn.content for turn in self.reply.history if turn.role == "assistant")
        wanted = content_stems(self.claim.text) - TALK_STEMS
        new = wanted - content_stems(said)
        return len(new) < 0.3 * len(wanted) and not any(stem.isdigit() for stem in new)

    @property
    def is_talk(self) -> bool:
        """What is set aside goes unchecked, so it must also be brief, uncited and free of particulars."""
        is_plain = not (self.values.any_figure or self.values.missing_names or self.claim.citations)
        is_plain = is_plain and not _DEED.match(self.claim.text)
        is_brief = len(telling_stems(self.claim.text)) <= _TALK_WORDS
        return self.readable and self.talk > _SURELY_TALK and is_plain and is_brief
