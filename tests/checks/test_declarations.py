"""What a check declares is true, and a user's check can declare all that a built-in one can."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import store_replies
from judge.server import running, says

import reportcard
from reportcard import Finding, InputError, ModelStep, Reply, Rubric, Settings, check, grade, load_settings
from reportcard.checks.registry import all_checks, enabled_checks
from reportcard.checks.runner import fields_read, fingerprint, run_checks
from reportcard.ingest.reply_logs import read_reply_log

DESKS = sorted(Path(__file__).parents[1].glob("data/desks/*/reportcard.toml"))
FOR_THE_MODELS = 4


def undeclared_reads(own, replies, settings, *, use_models=False):
    seen = set()

    class Watched(Reply):
        def __getattribute__(self, name):
            seen.add(name)
            return super().__getattribute__(name)

    watched = [Watched(**dict(reply)) for reply in replies]
    findings = run_checks([own], watched, settings, use_models=use_models)
    assert not [found[own.name].reason for found in findings if found[own.name].status == "error"]
    # The service chooses the settings, which are in the fingerprint. Mentions follow from the texts.
    return seen & Reply.model_fields.keys() - {*fields_read(own), "service", "mentions"}


@pytest.fixture(scope="module")
def desks():
    return [(list(read_reply_log(path.with_name("replies.jsonl"))), load_settings(path)) for path in DESKS]


@pytest.mark.parametrize("own", all_checks(Settings()).values(), ids=lambda own: own.name)
def test_reads_lists_every_field_that_a_rule_reads(own, desks):
    for replies, settings in desks:
        assert undeclared_reads(own, replies[::3], settings) == set()


@pytest.mark.parametrize(
    "own", [own for own in enabled_checks(Settings()) if own.model], ids=lambda own: own.name
)
def test_reads_lists_every_field_that_a_model_step_reads(own, desks):
    for replies, settings in desks:
        found = run_checks([own], replies, settings, use_models=False)
        waiting = [reply for reply, by_rule in zip(replies, found, strict=True) if by_rule[own.name].awaiting]
        if waiting:
            break
    fullest = sorted(waiting, key=lambda reply: len(reply.model_fields_set))[-FOR_THE_MODELS:]

    assert fullest
    assert undeclared_reads(own, fullest, settings, use_models=True) == set()


def test_an_undeclared_read_is_noticed():
    @check(family="quality", reads=["answer"])
    def echoes(reply):
        return Finding("fail" if reply.answer == reply.question else "pass", "Compared.")

    assert undeclared_reads(echoes, [Reply(answer="Hi.")], Settings()) == {"question"}


def test_a_changed_rule_changes_the_fingerprint_of_the_checks_that_use_it_and_of_no_other(tmp_path):
    package = tmp_path / "reportcard"
    shutil.copytree(Path(reportcard.__file__).parent, package, ignore=shutil.ignore_patterns("*.safetensors"))
    for weights in Path(reportcard.__file__).parent.rglob("*.safetensors"):
        (package / weights.relative_to(Path(reportcard.__file__).parent)).symlink_to(weights)
    for edited in ("checks/quality/completeness.py", "checks/quality/tools/schemas.py"):
        with (package / edited).open("a") as file:
            file.write("_LIMIT = 2\n")
    code = (
        "import json; from reportcard import Settings; from reportcard.checks import registry, runner;"
        "checks = registry.all_checks(Settings());"
        "print(json.dumps({name: runner.fingerprint(checks[name], Settings()) for name in checks}))"
    )

    after = json.loads(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout)

    checks = all_checks(Settings())
    changed = {name for name in checks if fingerprint(checks[name], Settings()) != after[name]}
    assert changed == {"completeness", "tool_arguments"}


OWN = """
from reportcard import Finding, check

@check(family="quality", thresholds=0.5)
def brief(reply, max_words: int = 4):
    return Finding.scored(min(max_words / len(reply.answer.split()), 1), "Counted.")
"""


def configure(more=""):
    Path("own.py").write_text(OWN)
    Path("reportcard.toml").write_text(f'[checks]\ncustom = ["own.py"]\n{more}')


def test_a_changed_option_or_threshold_scores_stored_replies_again(cli, store):
    store_replies(store, [{"answer": "It is on its way now."}])

    def status(more):
        configure(more)
        cli("score", "--checks", "brief")
        return json.loads(cli("cards", "--format", "jsonl").stdout)["checks"]["brief"]["status"]

    assert status("") == "pass"
    assert status("[checks.options.brief]\nmax_words = 2") == "fail"
    assert status("[thresholds.brief]\nfail_below = 0.5\npass_from = 0.9") == "unverified"
    assert status("[thresholds]\nbrief = 0.9") == "fail"


@pytest.mark.parametrize(
    ("more", "told"),
    [
        ("[checks.options.brief]\nmax_word = 2", 'Did you mean "max_words"'),
        ('[checks.options.brief]\nmax_words = "few"', "max_words"),
        ("[checks.options.breif]\nmax_words = 2", 'Did you mean "brief"'),
        ("[checks.options.latency]\nlimit = 2", "takes no options"),
        ("[thresholds]\nlatency = 0.5", "that check has no thresholds"),
    ],
)
def test_a_wrong_option_is_named(cli, more, told):
    configure(more)

    assert told in " ".join(cli("checks", code=2).stderr.split())


def test_a_checks_file_can_import_its_neighbour_and_an_edit_there_scores_again(cli, store):
    store_replies(store, [{"answer": "It is on its way now."}])
    Path("own.py").write_text(
        "import tone_model\nfrom reportcard import Finding, check\n"
        "@check(family='quality')\ndef tone(reply): return Finding(tone_model.STATUS, 'Read.')"
    )
    Path("reportcard.toml").write_text('[checks]\ncustom = ["own.py"]')

    def failed(model):
        Path("tone_model.py").write_text(model)
        # -P keeps the current folder off the path, as the `reportcard` script does.
        command = [sys.executable, "-BP", "-m", "reportcard", "score", "--rules-only", "--checks", "tone"]
        return "Read." in subprocess.run(command, check=True, capture_output=True, text=True).stdout

    assert (failed("STATUS = 'pass'"), failed("STATUS = 'fail'")) == (False, True)


def test_a_checks_file_that_cannot_be_loaded_is_named_with_its_line(cli):
    configure()
    Path("own.py").write_text("from reportcard import check\n\n@check\ndef bare(reply): pass")

    assert "own.py, line 3: cannot load" in cli("checks", code=2).stderr


def test_a_score_with_no_thresholds_says_how_to_decide_it():
    @check(family="quality")
    def tone(reply):
        return Finding.scored(0.9, "Scored.")

    finding = grade([Reply(answer="Hello.")], Settings(), checks=[tone])[0].checks["tone"]

    assert (finding.status, "thresholds=" in finding.reason) == ("unverified", True)


def test_a_check_handed_to_grade_takes_its_options_from_the_settings():
    @check(family="quality")
    def signed(reply, name: str):
        return Finding("pass" if reply.answer.endswith(name) else "fail", "Looked.")

    settings = Settings.model_validate({"checks": {"options": {"signed": {"name": "Ada"}}}})

    assert grade([Reply(answer="Bye, Ada")], settings, checks=[signed])[0].checks["signed"].status == "pass"
    with pytest.raises(InputError, match='needs the option "name"'):
        grade([Reply(answer="Bye")], Settings(), checks=[signed])


def test_a_check_that_takes_the_settings_has_another_fingerprint_when_they_change():
    @check(family="operational")
    def quick(reply, settings):
        return Finding("pass", f"Within {settings.budgets.latency_s} s.")

    tight = Settings.model_validate({"budgets": {"latency_s": 1}})

    assert fingerprint(quick, Settings()) != fingerprint(quick, tight)


def test_a_model_step_refines_a_provisional_failure_and_a_new_threshold_does_not_run_it_again():
    batches = []

    def measure(replies, settings):
        batches.append(len(replies))
        return [Finding.scored(0.6, "Measured.") for _ in replies]

    @check(family="quality", model=ModelStep(measure), thresholds=0.5)
    def tone(reply):
        return Finding("fail", "Loud.", awaiting="model") if reply.answer.isupper() else None

    replies = [Reply(answer="NO."), Reply(answer="No.")]
    strict = Settings.model_validate({"thresholds": {"tone": {"fail_below": 0.7, "pass_from": 0.7}}})

    by_rule = run_checks([tone], replies, Settings(), use_models=False)
    by_model = run_checks([tone], replies, Settings(), earlier=by_rule)
    stricter = run_checks([tone], replies, strict, earlier=by_model)

    assert [[found["tone"].status for found in run] for run in (by_rule, by_model, stricter)] == [
        ["fail", "unverified"],
        ["pass", "pass"],
        ["fail", "fail"],
    ]
    assert batches == [2]


def test_a_model_step_that_breaks_on_one_reply_spares_the_others():
    def measure(replies, settings):
        return [Finding.scored(len(reply.answer) / 4, "Measured.") for reply in replies]

    @check(family="quality", model=ModelStep(measure), thresholds=0.5)
    def tone(reply):
        """Is it friendly?"""

    cards = grade([Reply(answer=answer) for answer in ("Yes", "Far too long", "N")], checks=[tone])

    assert [card.checks["tone"].status for card in cards] == ["pass", "error", "fail"]


def test_the_judge_reads_a_users_rubric_unless_the_rule_is_final():
    @check(family="safety", rubric=Rubric(rule="Never names a rival.", fault="A rival is named"))
    def no_rival(reply):
        return Finding("fail", "A link.", final=True) if "rival.example" in reply.answer else None

    replies = [
        Reply(question="Where?", answer=answer) for answer in ("See rival.example.", "Try the other shop.")
    ]
    with running() as server:
        server.script = says("broken", "Try the other shop.")
        settings = Settings.model_validate({"judge": {"model": "openai/umpire", "api_base": server.url}})
        linked, named = (card.checks["no_rival"] for card in grade(replies, settings, checks=[no_rival]))

    assert (linked.by, named.by, named.status) == ("rule", "judge", "fail")
    assert named.reason.startswith("A rival is named")
    [call] = server.calls
    assert "Never names a rival." in call.instructions


def test_a_misspelt_field_in_reads_is_refused():
    with pytest.raises(InputError, match='Did you mean "answer"'):
        check(family="quality", reads=["answr"])
