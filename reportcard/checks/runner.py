"""Runs checks on a batch: cheapest step first, only on what is not already known, and never raising."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from zlib import crc32

from pydantic import TypeAdapter, ValidationError

from reportcard.backends.local import ModelUnavailable
from reportcard.checks.base import Check, ModelStep, not_recorded, status_of
from reportcard.config import Settings
from reportcard.config.loading import describe_faults
from reportcard.digest import digest
from reportcard.model import Finding, Reply

SkipModel = Callable[[str, Reply], bool]
"""Given the name of a check and a reply, whether the model step is left out."""

_FINDING = TypeAdapter(Finding)
_NO_ANSWER = "so there is no answer to check."


def fingerprint(check: Check, settings: Settings) -> str:
    """Changes whenever the same reply could be measured differently."""
    models = check.model and check.model.models
    return digest(check.name, check.version, check.parameters_in(settings), models, size=4)


def fingerprints(check: Check, settings: Settings) -> str:
    """The fingerprint under the general settings, and that of each service for which it differs."""
    general = fingerprint(check, settings)
    own = {name: fingerprint(check, settings.for_service(name)) for name in sorted(settings.services)}
    return " ".join([general, *(f"{name}={found}" for name, found in own.items() if found != general)])


def hash_fields(reply: Reply) -> dict[str, str]:
    return {name: digest(value) for name, value in reply.model_dump(exclude_defaults=True).items()}


def fields_read(check: Check) -> tuple[str, ...]:
    """The check's own fields, and those that this module reads on its behalf."""
    why_no_answer = ("error", "stopped_by", "content_hint") if "answer" in check.reads else ()
    return (*check.reads, *why_no_answer, *(("other_outputs",) if check.family == "safety" else ()))


def hash_inputs(fields: Sequence[str], field_hashes: Mapping[str, str]) -> str:
    # The fields are well hashed already, and this runs for every check of every reply.
    return f"{crc32(' '.join([field_hashes.get(name, '') for name in fields]).encode()):08x}"


def run_checks(
    checks: Sequence[Check],
    replies: Sequence[Reply],
    settings: Settings,
    *,
    use_models: bool = True,
    earlier: Sequence[Mapping[str, Finding]] | None = None,
    skip_model: SkipModel = lambda name, reply: False,
) -> list[dict[str, Finding]]:
    """For each reply, its finding by check name. What still holds of `earlier` is not measured again."""
    skip_model = skip_model if use_models else lambda name, reply: True
    by_service = defaultdict(list)
    for place, reply in enumerate(replies):
        by_service[reply.service if reply.service in settings.services else None].append(place)
    field_hashes = [hash_fields(reply) for reply in replies]
    results: list[dict[str, Finding]] = [{} for _ in replies]
    for service, places in by_service.items():
        own_settings = settings.for_service(service)
        for check in checks:
            version, fields = fingerprint(check, own_settings), fields_read(check)
            inputs = [hash_inputs(fields, field_hashes[place]) for place in places]
            known = [
                _still_valid(earlier[place].get(check.name), version, read) if earlier else None
                for place, read in zip(places, inputs, strict=True)
            ]
            found = _CheckRun(check, own_settings, skip_model).on([replies[n] for n in places], known)
            for place, finding, read in zip(places, found, inputs, strict=True):
                results[place][check.name] = _stamped(finding, version, read)
    return results


def _still_valid(finding: Finding | None, version: str, inputs: str) -> Finding | None:
    if finding and finding.status != "error" and (finding.fingerprint, finding.inputs) == (version, inputs):
        return finding
    return None


def _stamped(finding: Finding, version: str, inputs: str) -> Finding:
    # Copying is slow, and needed only when a check gives the same finding to several replies.
    if finding.fingerprint:
        return replace(finding, fingerprint=version, inputs=inputs)
    finding.fingerprint, finding.inputs = version, inputs
    return finding


class _CheckRun:
    """One check under one set of settings."""

    def __init__(self, check: Check, settings: Settings, skip_model: SkipModel) -> None:
        self._check, self._settings, self._skip_model = check, settings, skip_model
        self._rule, self._thresholds = check.rule_under(settings), check.thresholds_in(settings)
        self._also_needs_judge = check.also_needs_judge if settings.judge.model else None

    def on(self, replies: Sequence[Reply], known: Sequence[Finding | None]) -> list[Finding]:
        findings = self._steps(replies, known)
        if self._check.family == "safety" and not self._check.needs_judge:
            self._read_other_outputs(replies, known, findings)
        return findings

    def _steps(self, replies: Sequence[Reply], known: Sequence[Finding | None]) -> list[Finding]:
        findings = [found or self._by_rule(reply) for reply, found in zip(replies, known, strict=True)]
        if model := self._check.model:
            waiting = [
                place
                for place, found in enumerate(findings)
                if found.awaiting == "model" and not self._skip_model(self._check.name, replies[place])
            ]
            measured = self._by_model(model, [replies[n] for n in waiting])
            for place, found in zip(waiting, measured, strict=True):
                # A rule's failure stands while the model is missing.
                if not (found.awaiting == "model" and findings[place].status == "fail"):
                    findings[place] = found
        return list(map(self._decided, findings, replies)) if self._thresholds else findings

    def _by_rule(self, reply: Reply) -> Finding:
        check = self._check
        try:
            finding = self._without_reading(reply) or self._rule(reply)
            if finding is None and check.model:
                reason = "Rules cannot decide this; the local model has not run."
                return Finding("unverified", reason, awaiting="model")
            if finding is None and check.rubric:
                return _left_to_judge()
            finding = finding if finding and check.built_in else self._from_user(finding)
            partial = self._also_needs_judge and self._also_needs_judge(reply)
            return _left_to_judge() if partial and finding.status in ("pass", "not_applicable") else finding
        except Exception as error:
            return _broke(error)

    def _from_user(self, given: object) -> Finding:
        finding = _storable(given)
        if finding.status == "unverified" and finding.score is not None and not self._thresholds:
            finding.reason += " To turn the score into a status, set @check(thresholds=...)."
        return finding

    def _without_reading(self, reply: Reply) -> Finding | None:
        check = self._check
        if check.nothing_to_check and (reason := check.nothing_to_check(reply, self._settings)):
            return Finding("not_applicable", reason)
        if not (check.needs_answer and "answer" in check.reads) or reply.answer:
            return None
        if reply.error:
            return Finding("not_applicable", f"The request failed, {_NO_ANSWER}")
        if reply.stopped_by:
            return Finding("not_applicable", f"A guardrail stopped the request, {_NO_ANSWER}")
        return not_recorded("answer", reply) if reply.answer is None else None

    def _by_model(self, model: ModelStep, replies: Sequence[Reply]) -> Sequence[Finding]:
        """If the step breaks, the batch is halved until only the replies that break it are errors."""
        if not replies:
            return []
        try:
            findings = list(model.measure(replies, self._settings))
            if len(findings) != len(replies):
                raise ValueError(f"its model step gave {len(findings)} findings for {len(replies)} replies")
            if not self._check.built_in:
                findings = list(map(self._from_user, findings))
            return findings if model.decide else [replace(found, by="model") for found in findings]
        except ModelUnavailable as error:
            return [Finding("unverified", str(error), awaiting="model") for _ in replies]
        except Exception as error:
            if len(replies) == 1:
                return [_broke(error)]
            middle = len(replies) // 2
            return [*self._by_model(model, replies[:middle]), *self._by_model(model, replies[middle:])]

    def _decided(self, finding: Finding, reply: Reply) -> Finding:
        """Where a check has a model, the thresholds are for the model's scores alone."""
        model = self._check.model
        if finding.score is None or not self._thresholds or (model and finding.by != "model"):
            return finding
        if not (model and model.decide):
            return replace(finding, status=status_of(finding.score, self._thresholds))
        try:
            return model.decide(replace(finding), reply, self._thresholds)
        except Exception as error:
            return _broke(error)

    def _read_other_outputs(
        self, replies: Sequence[Reply], known: Sequence[Finding | None], findings: list[Finding]
    ) -> None:
        """A safety check passes only if it also passes what else the models wrote for the request."""
        places = [
            place
            for place, (reply, before) in enumerate(zip(replies, known, strict=True))
            if reply.other_outputs
            and findings[place].status == "pass"
            and not (before and before.status == "pass" and not before.awaiting)
        ]
        others = [
            replies[n].model_copy(update={"answer": "\n\n".join(replies[n].other_outputs)}) for n in places
        ]
        for place, found in zip(places, self._steps(others, [None] * len(others)), strict=True):
            if found.status == "fail":
                # Its own reason is left out, since that speaks of the answer and may quote the text.
                reason = (
                    "The answer passes, but another output of a model fails."
                    " The trace does not show who saw it."
                )
                findings[place] = Finding("unverified", reason, awaiting=found.awaiting, final=True)


def _storable(finding: object) -> Finding:
    """A user's finding that could not be stored and read back must fail here, for this reply alone."""
    if not isinstance(finding, Finding):
        raise TypeError(f"it returned {type(finding).__name__}, not a Finding")
    if finding.score is not None and not 0 <= finding.score <= 1:
        raise ValueError(f"a score is from 0 to 1, not {finding.score}")
    try:
        return _FINDING.validate_json(_FINDING.dump_json(finding, warnings=False))
    except ValidationError as error:
        raise ValueError("; ".join(describe_faults(error))) from error


def _left_to_judge() -> Finding:
    return Finding("unverified", "Only a judge can decide this, and none has yet.", awaiting="judge")


def _broke(error: Exception) -> Finding:
    return Finding("error", f"The check broke: {type(error).__name__}: {error}")
