"""`judge check` tells a good judge from a bad one."""

import json
from itertools import count

import pytest
from helpers import store_replies
from judge.server import says, verdict

from reportcard.errors import InputError
from reportcard.judge.audit import audit_judge, model_family
from reportcard.model import Reply

REPLIES = [
    Reply(question="Price and hours?", answer=f"{word} answer {n}.", labels={"completeness": label})
    for n in range(6)
    for word, label in (("Whole", "pass"), ("Half", "fail"))
]


def fair(call):
    return says("partly" if "Half" in call.record else "met", "answer")(call)


def test_a_fair_and_steady_judge_is_found_to_be_so(server, settings_with):
    server.script = fair

    audit = audit_judge(REPLIES, settings_with(), runs=2)

    assert (audit.overall.agreed, audit.overall.kappa, audit.spread.changed) == (12, 1, 0)
    assert (audit.padding.compared, audit.padding.prefers_longer, audit.same_family) == (12, False, [])
    assert len(server.calls) == 12 * 3


def test_a_judge_that_passes_everything_is_no_better_than_chance(settings_with):
    overall = audit_judge(REPLIES, settings_with(), runs=1).overall

    assert (overall.missed, overall.false_alarms, overall.kappa) == (6, 0, 0)


def test_invented_quotes_count_as_undecided_and_never_as_agreement(server, settings_with):
    server.script = says("met", "not there")

    overall = audit_judge(REPLIES, settings_with(), runs=1).overall

    assert (overall.agreed, overall.undecided, overall.interval, overall.kappa) == (0, 12, None, None)


def test_a_fickle_judge_shows_a_spread(server, settings_with):
    turns = count()
    server.script = lambda call: says(("met", "broken")[next(turns) % 2], "answer")(call)

    spread = audit_judge(REPLIES, settings_with(concurrency=1), runs=2).spread

    assert (spread.changed, spread.mean_score_range) == (12, 1)


def test_a_preference_for_longer_answers_is_caught(server, settings_with):
    server.script = lambda call: (
        says("met", "answer")(call) if len(call.blocks["answer"]) > 99 else fair(call)
    )

    assert audit_judge(REPLIES, settings_with(), runs=1).padding.prefers_longer


def test_a_log_without_labels_is_refused(settings_with):
    with pytest.raises(InputError, match="labels"):
        audit_judge([Reply(question="Hi?", answer="Hi.")], settings_with())


@pytest.mark.parametrize(
    ("one", "other", "kin"),
    [
        ("openai/gpt-4o", "o3-mini", True),
        ("bedrock/us.anthropic.claude-sonnet-4", "claude-3-haiku", True),
        ("ollama/qwen3", "ollama/llama3", False),
        ("openai/house-model", "house-model", True),
        ("openai/house-model", "gpt-4o", False),
    ],
)
def test_families(one, other, kin):
    assert (model_family(one) == model_family(other)) == kin


def test_the_command_uses_the_shipped_log_and_warns_of_a_shared_family(server, configure, store, cli):
    configure(model="openai/gpt-umpire")
    store_replies(store, [{"answer": "Hi.", "model": "gpt-4o-mini"}])
    server.script = lambda call: [verdict(rule, "broken", call.blocks["answer"]) for rule in call.rules]

    report = json.loads(cli("judge", "check", "--runs", "1", "--format", "json").stdout)

    assert report["same_family"] == ["gpt-4o-mini"]
    assert report["agreement"]["agreed"] > 15 and report["agreement"]["false_alarms"] > 15
    assert report["agreement"]["undecided"] == 0
    assert len(report["warnings"]) == 2


def test_the_command_needs_a_judge(cli):
    assert "[judge]" in cli("judge", "check", code=2).stderr
