"""Holds many hearings at once. None stops the others; the cap, a wrong key or a dead server does."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from pathlib import Path

from reportcard.backends.judge import CallFailed, JudgeStopped, Messages, Refused
from reportcard.config import Settings
from reportcard.judging.caller import Caller, Cancelled, Tab
from reportcard.judging.hearing import Hearing, Question
from reportcard.judging.prompt import messages_for, rounds, with_repair
from reportcard.judging.spending import Allowance, CapReached
from reportcard.judging.verdicts import Answer, Verdict, read_verdicts
from reportcard.model import Finding

_FAILURES_IN_A_ROW = 5


class _Unreadable(Exception):
    """The judge's output was broken twice."""


class Judge:
    """Good for one run. `folder` is the data folder that keeps count of the day's spending."""

    def __init__(self, settings: Settings, folder: Path | None = None) -> None:
        self.stop: CapReached | JudgeStopped | None = None
        self._concurrency = settings.judge.concurrency
        self._caller = Caller(settings.judge, Allowance(settings, folder))
        self._failures = 0

    @property
    def tab(self) -> Tab:
        return self._caller.tab

    def hear(self, hearings: Iterable[Hearing]) -> Iterator[Hearing]:
        """Each hearing as it ends. Once `stop` is set, no more begin, and some end with questions open."""
        waiting = iter(hearings)
        running: set[Future[Hearing]] = set()
        with ThreadPoolExecutor(self._concurrency) as pool:
            try:
                while True:
                    # One call goes first, so that a wrong key is tried only once.
                    room = (self._concurrency if self.tab.calls or self._failures else 1) - len(running)
                    running |= {
                        pool.submit(self._hear, hearing)
                        for hearing in islice(waiting, 0 if self.stop else room)
                    }
                    if not running:
                        return
                    ended, running = wait(running, return_when=FIRST_COMPLETED)
                    yield from (future.result() for future in ended)
            finally:
                self._caller.close()

    def _hear(self, hearing: Hearing) -> Hearing:
        try:
            for questions in rounds(hearing):
                self._ask(hearing, questions)
        except (CapReached, JudgeStopped) as stop:
            self.stop = self.stop or stop
            self._caller.close()
        except Cancelled:
            pass
        return hearing

    def _ask(self, hearing: Hearing, questions: Sequence[Question]) -> None:
        try:
            verdicts, tab = self._verdicts(messages_for(hearing, questions))
        except Refused as refusal:
            finding = Finding("unverified", f"The judge's provider will not read this reply: {refusal}")
        except _Unreadable as unreadable:
            finding = Finding("error", str(unreadable))
        except CallFailed as failure:
            self._failures += 1
            if self._failures >= _FAILURES_IN_A_ROW:
                raise JudgeStopped(
                    f"The judge failed {self._failures} times in a row: {failure}"
                ) from failure
            finding = Finding("error", f"The call to the judge failed: {failure}")
        else:
            for place, question in enumerate(questions):
                hearing.answers[question.name] = _answer(
                    verdicts.get(question.name), tab, place, len(questions)
                )
            return
        finding.by = "judge"
        hearing.unanswered |= {question.name: finding for question in questions}

    def _verdicts(self, messages: Messages) -> tuple[dict[str, Verdict], Tab]:
        total = Tab()
        for attempt in (messages, with_repair(messages)):
            completion, tab = self._caller.call(attempt)
            self._failures = 0
            total += tab
            with suppress(ValueError):
                return read_verdicts(completion.text), total
        cause = (
            "it ran into [judge] max_output_tokens"
            if completion.cut_short
            else "it is not the JSON asked for"
        )
        raise _Unreadable(f"The judge's output could not be read, twice: {cause}.")


def _answer(verdict: Verdict | None, tab: Tab, place: int, questions: int) -> Answer:
    """The shares of a call add up to the whole."""
    return Answer(
        verdict=verdict,
        input_tokens=(tab.input_tokens + place) // questions,
        output_tokens=(tab.output_tokens + place) // questions,
        cost_usd=tab.cost_usd and tab.cost_usd / questions,
    )
