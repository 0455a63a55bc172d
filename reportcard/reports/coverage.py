"""What a summary does not cover, in sentences that name the fix."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from reportcard.backends.local import INSTALL_COMMAND, models_installed
from reportcard.reports.summary import Summary
from reportcard.text.formatting import counted, listed


def coverage_notes(summary: Summary) -> list[str]:
    notes = [
        f"{what} ({_extent(held_up, summary)}). {fix}"
        for obstacle, (what, fix) in _explanations().items()
        if (held_up := summary.obstacles.get(obstacle))
    ]
    if drawn := max((tally.estimate.drawn for tally in summary.checks.values() if tally.estimate), default=0):
        notes.append(
            f'A rate with "about" is an estimate, with a 95% interval, from a random sample of {drawn:,}'
            " replies that the models have graded. The counts show what is decided so far."
        )
    if mixed := [name for name, versions in summary.versions.items() if len(versions) > 1]:
        notes.append(
            f"These rates mix different versions or settings of {', '.join(mixed)}."
            " Run `reportcard score` to grade all replies the same way."
        )
    return notes + summary.judge_notes + not_checked_sentences(summary.enabled.not_checked)


def not_checked_sentences(not_checked: Mapping[str, str]) -> list[str]:
    by_reason: dict[str, list[str]] = defaultdict(list)
    for name, reason in not_checked.items():
        by_reason[reason].append(name)
    return [f"Not checked ({reason}): {', '.join(names)}." for reason, names in by_reason.items()]


def _explanations() -> dict[str, tuple[str, str]]:
    """For each obstacle, what it is and what to do."""
    score = "Run `reportcard score`."
    not_run = "Waiting for the local models", score
    unavailable = "A local model could not be loaded", "The cards say why; then run `reportcard score`."
    if not models_installed():
        install = f"Install them with `{INSTALL_COMMAND}`, then run `reportcard score`."
        not_run = unavailable = "Undecided without the local models", install
    return {
        "not_scored": ("Not scored yet", score),
        "model_not_run": not_run,
        "model_unavailable": unavailable,
        "judge_not_run": ("Undecided until the judge has run", score),
        "error": ("A check broke", "See `reportcard cards --status error`; the next run tries again."),
    }


def _extent(held_up: Counter[str], summary: Summary) -> str:
    if len(held_up) == len(summary.checks):
        return counted(max(held_up.values()), "reply")
    by_count: dict[int, list[str]] = defaultdict(list)
    for name, count in held_up.items():
        by_count[count].append(name)
    return "; ".join(f"{listed(names)} on {counted(n, 'reply')}" for n, names in by_count.items())
