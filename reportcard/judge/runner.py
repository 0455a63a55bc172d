"""Runs many judge tasks at once. A task that fails does not stop the others."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from pathlib import Path

from reportcard.backends.provider_errors import FILTERED, CallFailedError, InputRejectedError
from reportcard.checks.rubric import Rubric
from reportcard.config import Settings
from reportcard.config.criteria import Criterion
from reportcard.judge.client import CallCancelledError, JudgeClient, JudgeUsage
from reportcard.judge.findings import findings_of, not_read
from reportcard.judge.model import JudgeFatalError, JudgeResponse, Messages
from reportcard.judge.plan import JudgePlan, JudgeTask, Question
from reportcard.judge.prompt import messages_for, rounds, with_repair
from reportcard.judge.spending import CapReachedError, SpendLimit
from reportcard.judge.verdicts import Answer, Verdict, read_verdicts
from reportcard.model import Finding, Reply, Usage

_FAILURES_IN_A_ROW = 5


class _UnreadableError(Exception):
    """The judge's output was broken twice."""


class Judge:
    """Use one for each run. `folder` is the data folder that keeps count of the day's spending."""

    def __init__(self, settings: Settings, folder: Path | None = None) -> None:
        self.stop: CapReachedError | JudgeFatalError | None = None
        self._concurrency = settings.judge.concurrency
        self._client = JudgeClient(settings.judge, SpendLimit(settings, folder))
        self._failures = 0

    @property
    def judge_usage(self) -> JudgeUsage:
        return self._client.judge_usage

    def run(self, tasks: Iterable[JudgeTask]) -> Iterator[JudgeTask]:
        """Each task as it ends. Once `stop` is set, no more begin, and some end with questions open."""
        waiting = iter(tasks)
        running: set[Future[JudgeTask]] = set()
        with ThreadPoolExecutor(self._concurrency) as pool:
            try:
                while True:
                    # One call goes first, so that a wrong key is tried only once.
                    at_once = self._concurrency if self.judge_usage.calls or self._failures else 1
                    room = 0 if self.stop else at_once - len(running)
                    running |= {pool.submit(self._run, task) for task in islice(waiting, room)}
                    if not running:
                        return
                    ended, running = wait(running, return_when=FIRST_COMPLETED)
                    yield from (future.result() for future in ended)
            finally:
                self._client.close()

    def _run(self, task: JudgeTask) -> JudgeTask:
        try:
            for questions in rounds(task):
                self._ask(task, questions)
        except (CapReachedError, JudgeFatalError) as stop:
            self.stop = self.stop or stop
            self._client.close()
        except CallCancelledError:
            pass
        return task

    def _ask(self, task: JudgeTask, questions: Sequence[Question]) -> None:
        try:
            verdicts, judge_usage = self._verdicts(messages_for(task, questions))
        except InputRejectedError as rejection:
            finding = not_read(str(rejection))
        except _UnreadableError as unreadable:
            finding = Finding("error", str(unreadable))
        except CallFailedError as failure:
            self._failures += 1
            if self._failures >= _FAILURES_IN_A_ROW:
                raise JudgeFatalError(
                    f"The judge failed {self._failures} times in a row: {failure}"
                ) from failure
            finding = Finding("error", f"The call to the judge failed: {failure}")
        else:
            for place, question in enumerate(questions):
                task.answers[question.name] = _answer(question, verdicts, judge_usage, place, len(questions))
            return
        finding.by = "judge"
        task.unanswered |= {question.name: finding for question in questions}

    def _verdicts(self, messages: Messages) -> tuple[dict[str, Verdict] | None, JudgeUsage]:
        """None in place of the verdicts if a content filter blocked the call."""
        total = JudgeUsage()
        for attempt in (messages, with_repair(messages)):
            try:
                completion, judge_usage = self._client.call(attempt)
            except InputRejectedError as rejection:
                completion, judge_usage = JudgeResponse("", Usage(), False, str(rejection)), JudgeUsage()
            self._failures = 0
            total += judge_usage
            if completion.rejected == FILTERED:
                return None, total
            if completion.rejected:
                raise InputRejectedError(completion.rejected)
            with suppress(ValueError):
                return read_verdicts(completion.text), total
        cause = "it is not the JSON asked for"
        if completion.cut_short:
            cause = "it ran into [judge] max_output_tokens"
        raise _UnreadableError(f"The judge's output could not be read, twice: {cause}.")


def _answer(
    question: Question,
    verdicts: dict[str, Verdict] | None,
    judge_usage: JudgeUsage,
    place: int,
    questions: int,
) -> Answer:
    """The shares of a call add up to the whole."""
    return Answer(
        verdict=verdicts.get(question.name) if verdicts else None,
        filtered=verdicts is None,
        open_claims=question.open_claims,
        input_tokens=(judge_usage.input_tokens + place) // questions,
        output_tokens=(judge_usage.output_tokens + place) // questions,
        cost_usd=judge_usage.cost_usd and judge_usage.cost_usd / questions,
    )


def judge_findings(
    replies: Sequence[Reply], local: Sequence[Mapping[str, Finding]], judge_plan: JudgePlan
) -> list[dict[str, Finding]]:
    """For each reply, the judge's findings on what it is asked, given the local ones."""
    pairs = zip(replies, local, strict=True)
    tasks = [judge_plan.task(reply, judge_plan.questions(reply, found)) for reply, found in pairs]
    return run_all(tasks, Judge(judge_plan.settings))


def judge_rules(
    replies: Sequence[Reply], rules: Sequence[Sequence[str]], settings: Settings
) -> list[list[Finding]]:
    """For each reply, a finding on each of its own criteria, which are sentences."""
    if not settings.judge.model:
        reason = "Only a judge can decide this, and [judge] model is not set."
        return [[Finding("unverified", reason, awaiting="judge") for _ in own] for own in rules]
    judge_plan = JudgePlan.of(settings)
    tasks = [
        judge_plan.task(
            reply, (Question(f"rule_{n}", Rubric.of(Criterion(rule=rule))) for n, rule in enumerate(own, 1))
        )
        for reply, own in zip(replies, rules, strict=True)
    ]
    return [list(findings.values()) for findings in run_all(tasks, Judge(settings))]


def run_all(tasks: Sequence[JudgeTask], judge: Judge) -> list[dict[str, Finding]]:
    """The findings of each task, in order. What the cap left open is unverified."""
    deque(judge.run(tasks), maxlen=0)
    if isinstance(judge.stop, JudgeFatalError):
        raise judge.stop
    for task in tasks:
        for question in task.open_questions:
            task.unanswered[question.name] = Finding("unverified", str(judge.stop), awaiting="judge")
    return [findings_of(task) for task in tasks]
