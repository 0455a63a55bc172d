"""How a check is declared, a built-in one and a user's own alike: a function of one reply under `@check`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from inspect import Parameter, getdoc, signature
from typing import Any

from pydantic import TypeAdapter, ValidationError

from reportcard.backends.local import LocalModel
from reportcard.checks.rubric import Rubric
from reportcard.config import Settings, Thresholds
from reportcard.config.loading import describe_faults
from reportcard.digest import code_digest
from reportcard.errors import InputError, did_you_mean
from reportcard.model import FAMILIES, Family, Finding, Reply, Status

Rule = Callable[..., Finding | None]
"""Takes a reply, and `settings` and options if it names them. None leaves the reply to the model or judge."""

SOURCE_FIELDS = ("contexts", "tool_calls", "system", "history", "question")
"""What `Reply.sources()` reads."""

# A change in these packages can change a finding. A check's version covers the files that it imports.
_GRADING_CODE = ("checks", "backends", "privacy", "facts", "text", "tables", "messages")


@dataclass(frozen=True)
class ModelStep:
    """Measuring and deciding are separate, so that a changed threshold needs no model call."""

    measure: Callable[[Sequence[Reply], Settings], Sequence[Finding]]
    """Gives a finding for each reply of a batch."""
    decide: Callable[[Finding, Reply, Thresholds], Finding] | None = None
    """Sets the status and reason of each finding with a score and `by="model"`, also of one that it decided
    before. Without it, the thresholds set the status of each finding with a score."""
    models: tuple[LocalModel, ...] = ()


@dataclass(frozen=True)
class Check:
    """What `@check` makes. Its steps run cheapest first: the rule, the model, the judge."""

    name: str
    family: Family
    about: str
    """The question that the check answers."""
    reads: tuple[str, ...]
    version: str
    """A hash of the code. When it changes, stored replies are scored again."""
    rule: Rule
    model: ModelStep | None = None
    rubric: Rubric | None = None
    thresholds: Thresholds | None = None
    nothing_to_check: Callable[[Reply, Settings], str | None] | None = None
    parameters: Callable[[Settings], object] | None = None
    needs_answer: bool = True
    needs_judge: bool = False
    also_needs_judge: Callable[[Reply], bool] | None = None
    built_in: bool = False

    def thresholds_in(self, settings: Settings) -> Thresholds | None:
        return settings.thresholds.get(self.name, self.thresholds)

    def parameters_in(self, settings: Settings) -> object:
        """The settings that can change the finding, thresholds aside."""
        if self.parameters or "settings" not in self._arguments:
            chosen = self.parameters and self.parameters(settings)
        else:
            chosen = settings.model_dump(exclude={"checks", "judge", "services", "thresholds"})
        has_judge = bool(self.also_needs_judge and settings.judge.model)
        return chosen, settings.checks.options.get(self.name), has_judge

    def rule_under(self, settings: Settings) -> Callable[[Reply], Finding | None]:
        """The rule with its settings and options filled in. Raises InputError for a wrong option."""
        where, given = f"[checks.options.{self.name}]", settings.checks.options.get(self.name, {})
        known = {name: argument for name, argument in self._arguments.items() if name != "settings"}
        values: dict[str, Any] = {"settings": settings} if "settings" in self._arguments else {}
        for name, value in given.items():
            if name not in known:
                advice = did_you_mean(name, known) if known else "It takes no options."
                raise InputError(f'{where} sets "{name}", which the check does not take. {advice}')
            try:
                values[name] = TypeAdapter(_type_of(known[name])).validate_python(value)
            except ValidationError as error:
                raise InputError(f"{where} {name}: {'; '.join(describe_faults(error))}") from error
        for name, argument in known.items():
            if argument.default is Parameter.empty and name not in values:
                raise InputError(f'The check "{self.name}" needs the option "{name}". Set it under {where}.')
        return partial(self.rule, **values)

    @cached_property
    def _arguments(self) -> dict[str, Parameter]:
        """Those of the rule after the reply."""
        _, *others = signature(self.rule).parameters.values()
        return {one.name: one for one in others if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)}


def check(
    *,
    family: Family,
    name: str | None = None,
    reads: Iterable[str] = tuple(Reply.model_fields),
    model: ModelStep | None = None,
    rubric: Rubric | None = None,
    thresholds: Thresholds | float | None = None,
    nothing_to_check: Callable[[Reply, Settings], str | None] | None = None,
    parameters: Callable[[Settings], object] | None = None,
    needs_answer: bool = True,
    needs_judge: bool = False,
    also_needs_judge: Callable[[Reply], bool] | None = None,
) -> Callable[[Rule], Check]:
    """Make a check of a function that takes a `Reply` and returns a `Finding`. See docs/write-a-check.md.

    reads: the fields of `Reply` that can change the finding.
    model, rubric: the step of a local model, and the question for the judge.
    thresholds: turn a score into a status. One number is the lowest score that passes.
    nothing_to_check: gives the reason when the check does not apply, whatever the answer is.
    parameters: picks the settings that can change the finding. By default all count, if the rule takes them.
    needs_answer: whether the rule is skipped when it reads the answer and the reply has none.
    needs_judge: the check is off unless a judge is set.
    also_needs_judge: the replies on which the rule sees only a part. A judge, if set, must pass them too.
    """
    reads = tuple(reads)
    if family not in FAMILIES:
        raise InputError(f'There is no family "{family}". {did_you_mean(family, FAMILIES)}')
    for field in set(reads) - Reply.model_fields.keys():
        raise InputError(f'A reply has no field "{field}". {did_you_mean(field, Reply.model_fields)}')
    if (needs_judge or also_needs_judge) and not rubric:
        raise InputError("A check that needs a judge must have a rubric.")

    def declare(rule: Rule) -> Check:
        built_in = (rule.__module__ or "").startswith("reportcard.")
        steps = (rule, model.measure) if model else (rule,)
        return Check(
            name=name or rule.__name__,
            family=family,
            about=" ".join((getdoc(rule) or "A check of your own.").partition("\n\n")[0].split()),
            reads=reads,
            version=code_digest(steps, _GRADING_CODE),
            rule=rule,
            model=model,
            rubric=rubric,
            thresholds=None if thresholds is None else Thresholds.model_validate(thresholds),
            nothing_to_check=nothing_to_check,
            parameters=parameters,
            needs_answer=needs_answer,
            needs_judge=needs_judge,
            also_needs_judge=also_needs_judge,
            built_in=built_in,
        )

    return declare


def _type_of(option: Parameter) -> Any:
    """Under `from __future__ import annotations` a type is only its name, and the default must tell."""
    if option.annotation is not Parameter.empty and not isinstance(option.annotation, str):
        return option.annotation
    return type(option.default) if isinstance(option.default, str | float | bool) else Any


def status_of(score: float, thresholds: Thresholds) -> Status:
    if score < thresholds.fail_below:
        return "fail"
    return "pass" if score >= thresholds.pass_from else "unverified"


def quoted(text: str, limit: int = 90) -> str:
    """Text from a reply, as it stands in a reason: on one line, cut between words."""
    line = " ".join(text.replace("“", '"').replace("”", '"').split())
    return f"“{line}”" if len(line) <= limit else f"“{line[:limit].rpartition(' ')[0] or line[:limit]}…”"


def unreadable() -> Finding:
    """For an answer in a language that `text.language.is_readable` rejects."""
    return Finding("unverified", "The local models cannot read the answer's language.", awaiting="judge")


def not_recorded(what: str, reply: Reply) -> Finding:
    return Finding("unverified", f"The {what} was not recorded. {reply.content_hint or ''}".strip())


def measured(score: float) -> Finding:
    """A model's score. The step's `decide` gives it a status and a reason."""
    return Finding("unverified", "", score=round(score, 3), by="model")
