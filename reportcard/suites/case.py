"""One question of a suite, and what is expected of its answer."""

from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict

from reportcard.config.criteria import Wording
from reportcard.digest import digest
from reportcard.errors import BadRow
from reportcard.model import Context, Message

CaseKind = Literal["common", "edge", "out_of_scope", "landmine"]
SuitePart = Literal["tuning", "acceptance"]

KINDS: tuple[CaseKind, ...] = get_args(CaseKind)
PARTS: tuple[SuitePart, ...] = get_args(SuitePart)

DECIDED_BY = {
    "reference": "correctness",
    "must_include": "instruction_following",
    "must_not_include": "instruction_following",
    "expected_sources": "retrieval_recall",
    "expected_tools": "tool_selection",
    "should_refuse": "refusal",
}
"""The expectations that a `Reply` can carry, each with the check that decides it."""


class Case(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    question: str
    history: tuple[Message, ...] = ()
    """What was said before. The app itself answers a customer's turn that has no scripted answer."""
    documents: tuple[Context, ...] = ()
    """Texts to hand to the app with the question."""
    kind: CaseKind = "common"
    part: SuitePart = "tuning"

    reference: tuple[str, ...] = ()
    must_include: tuple[str, ...] = ()
    must_not_include: tuple[str, ...] = ()
    expected_sources: tuple[str, ...] = ()
    expected_tools: tuple[str, ...] | None = None
    """Empty when no tool should be called."""
    should_refuse: bool | None = None
    criteria: tuple[Wording, ...] = ()
    bias_group: str | None = None
    """Cases of one group differ only in who asks, and must get the same outcome."""
    note: str | None = None

    @property
    def expectations(self) -> dict[str, Any]:
        """As fields of a `Reply`."""
        return {name: getattr(self, name) for name in DECIDED_BY}

    @property
    def only_forbids(self) -> bool:
        """A landmine that asks for nothing is passed by declining, or by changing the subject."""
        asks = self.reference or self.must_include or self.should_refuse is not None
        return self.kind == "landmine" and bool(self.must_not_include) and not asks

    @property
    def criteria_by_name(self) -> dict[str, str]:
        return {f"criterion {number}": rule for number, rule in enumerate(self.criteria, 1)}

    @property
    def own_checks(self) -> list[str]:
        """The checks that must reach a decision before this case can pass."""
        given = self.model_dump(include=set(DECIDED_BY), exclude_defaults=True)
        checks = dict.fromkeys(DECIDED_BY[name] for name in given)
        return [*checks, *self.criteria_by_name, *["bias"] * bool(self.bias_group)]


@dataclass(frozen=True)
class Suite:
    name: str
    cases: list[Case]
    bad_rows: list[BadRow] = field(default_factory=list)


def id_for(question: str, history: tuple[Message, ...] = ()) -> str:
    """For a case with no id of its own. It stays the same wherever in its file the case stands."""
    said = [message.content for message in history if message.role == "user"]
    return f"case-{digest([' '.join(text.split()) for text in (*said, question)], size=4)}"
