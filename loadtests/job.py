"""What the generator is asked to send, and the file in which it writes what came of it."""

import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Literal

import orjson
from pydantic import BaseModel, Field

from reportcard.model import Message
from reportcard.model.reply import Seconds
from reportcard.targets import HttpApp, TargetResponse, describe_app

from .load_run import LoadRun, Shape, Stage


class LoadQuestion(BaseModel, frozen=True):
    text: str
    history: tuple[Message, ...] = ()
    user_id: str | None = None
    session_id: str | None = None
    """Of the customer who first asked it, so that `forget` reaches the copies. Neither id is sent."""


class AppOptions(BaseModel, frozen=True):
    """As the user gave them: each machine fills in the headers from its own environment."""

    url: str
    model: str | None = None
    stream: bool = True
    template: str | None = None
    answer_path: str | None = None
    headers: list[str] = []

    def app(self) -> HttpApp:
        return describe_app(**self.model_dump())

    def settled_as(self, app: HttpApp) -> "AppOptions":
        """With the app's model and template written out, so that another process needs no file."""
        template = None if app.template is None else orjson.dumps(app.template).decode()
        return self.model_copy(update={"model": app.model, "template": template})


class RowsHeader(BaseModel):
    """The first line of a rows file."""

    run: LoadRun
    questions: list[LoadQuestion]
    model: str | None = None


class Job(BaseModel):
    app: AppOptions
    run: LoadRun
    questions: list[LoadQuestion]
    arrivals: Literal["even", "random"] = "even"
    first_stage: int = 0
    """A sweep sends its stages one at a time."""

    @property
    def stages(self) -> list[Stage]:
        return self.run.stages[self.first_stage :]

    @property
    def longest_s(self) -> float:
        return sum(stage.duration_s for stage in self.stages) + self.run.timeout_s

    def heading(self) -> RowsHeader:
        return RowsHeader(run=self.run, questions=self.questions, model=self.app.model)


@dataclass(slots=True)
class RequestRow:
    """Every other line. Its times count from the moment that the request was due."""

    trace_id: str
    stage: Annotated[int, Field(ge=0)]
    question: Annotated[int, Field(ge=0)]
    due_at: Annotated[float, Field(ge=0, le=10**10)]
    planned_s: Seconds
    lag_s: Seconds
    first_token_s: Seconds | None
    latency_s: Seconds
    lot: float
    outcome: TargetResponse
    cut_off: bool = False


def new_run(app: HttpApp, shape: Shape, stages: list[Stage], timeout_s: float, seed: int) -> LoadRun:
    now = datetime.now(UTC)
    return LoadRun(
        id=f"load-{now:%Y%m%d-%H%M}-{secrets.token_hex(2)}",
        started_at=now,
        address=app.address,
        shape=shape,
        stages=stages,
        timeout_s=timeout_s,
        seed=seed,
    )
