import json
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import store_replies

from reportcard.ingest.reply_logs import read_reply_log
from reportcard.pipeline.importing import import_paths
from reportcard.tables import write_table

HELLO = {"question": "Hello", "answer": "Hi"}
FULL = {
    "question": "Where is order 7?",
    "answer": "In Leeds; it left on Monday.",
    "contexts": [{"id": "kb-1", "title": "Orders", "text": "Orders leave on Mondays."}],
    "history": [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hi"}],
    "tool_calls": [{"name": "find", "arguments": {"order": 7}, "result": "Leeds"}],
    "input_tokens": 8400,
    "latency_s": 9.2,
    "timestamp": "2026-03-25T10:00:00Z",
    "should_refuse": False,
    "service": "shop",
    "tags": {"brand": "acme"},
}


def log(name, *rows):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def added(store, *paths):
    return import_paths(store, paths).new_replies


def test_every_format_gives_the_same_replies():
    rows = [FULL, FULL | {"tool_calls": [{"name": "track", "arguments": {"parcel": "A"}, "result": "Hull"}]}]
    write_table("log.csv", rows)
    write_table("log.xlsx", rows)
    pl.read_ndjson(log("log.jsonl", *rows)).write_parquet("log.parquet")

    clean = list(read_reply_log("log.jsonl"))

    assert [reply.id for reply in clean] == ["row-1", "row-2"]
    for name in ("log.csv", "log.xlsx", "log.parquet"):
        assert list(read_reply_log(name)) == clean


def test_a_log_saved_by_excel_gives_the_same_replies_as_a_clean_one():
    clean = log(
        "clean.jsonl", HELLO | {"input_tokens": 8400, "latency_s": 9.2, "timestamp": "2026-03-25 10:00"}
    )
    Path("excel.csv").write_bytes(
        "\ufeffLast night;;;;\r\n;;;;\r\nQuestion;ANSWER;Input Tokens;Latency (s);Timestamp\r\n"
        ";;;;\r\nHello;Hi;8.400;9,2;25/03/2026 10:00\r\n".encode()
    )

    assert list(read_reply_log("excel.csv")) == list(read_reply_log(clean))


def test_the_size_of_a_files_latencies_tells_their_unit():
    path = log("log.jsonl", *(HELLO | {"latency": value} for value in (12, 900, 1500)))

    assert [reply.latency_s for reply in read_reply_log(path)] == [0.012, 0.9, 1.5]


def test_importing_again_adds_only_what_the_file_has_gained(store):
    assert added(store, log("log.jsonl", HELLO, FULL)) == 2
    assert added(store, Path("log.jsonl")) == 0
    assert added(store, log("log.jsonl", HELLO | {"answer": "Hey"}, HELLO, FULL, HELLO)) == 2


def test_a_renamed_log_with_times_or_ids_adds_nothing(store):
    rows = [FULL, HELLO | {"id": 1}]

    assert added(store, log("today.jsonl", *rows), log("yesterday.jsonl", *rows)) == 2


def test_a_renamed_log_with_neither_adds_only_what_it_has_gained(store):
    rows = [HELLO | {"question": f"Is order {number} here?"} for number in range(30)]

    assert added(store, log("app.jsonl", *rows[:25]), log("copy.jsonl", *rows[:25])) == 25
    assert added(store, log("app.1.jsonl", *rows)) == 5


def test_the_same_words_in_two_files_or_two_rows_are_separate_replies(store):
    assert added(store, log("monday.jsonl", HELLO, HELLO), log("tuesday.jsonl", HELLO)) == 3


def test_logs_of_one_name_in_two_folders_keep_the_exchanges_that_they_share(store):
    rows = [HELLO, HELLO | {"question": "Are you there?"}]
    for day in ("monday", "tuesday"):
        Path(day).mkdir()

    assert added(store, log("monday/app.jsonl", *rows), log("tuesday/app.jsonl", *rows)) == 4


def test_the_same_id_with_other_content_is_another_reply(store):
    assert added(store, log("log.jsonl", HELLO | {"id": "007"}, FULL | {"id": "007"})) == 2


def test_a_folder_is_searched_for_logs_and_other_files_are_left_alone(store):
    log("logs/a.jsonl", HELLO)
    log("logs/older/b.jsonl", FULL)
    log("logs/.hidden.jsonl", HELLO)
    Path("logs/facts.csv").write_text("topic,value\nreturns,30 days\n")
    Path("logs/notes.txt").write_text("Hello")

    report = import_paths(store, [Path("logs")])

    assert (report.new_replies, report.bad_rows, report.skipped) == (2, 0, [Path("logs/facts.csv")])


def test_a_log_whose_answers_have_an_unknown_name_gets_one_message(store):
    faults = []
    log("logs/a.jsonl", *[{"question": "Hello", "said": "Hi"}] * 3)

    import_paths(store, [Path("logs")], faults.append)

    [fault] = faults
    assert 'no "answer"' in fault.cause and "'said'" in fault.cause


@pytest.mark.parametrize("name", ["missing.csv", "empty"])
def test_a_path_with_nothing_to_import_is_an_error(cli, name):
    Path("empty").mkdir()

    assert cli("import", name, code=2).stderr.startswith(f"{name}: ")


def test_a_bad_row_is_reported_and_the_rest_load(cli):
    done = cli("import", log("log.jsonl", HELLO, HELLO | {"latency_s": "slow"}, FULL), code=2)

    assert "log.jsonl, line 2: latency_s: 'slow' is not a number." in done.stderr
    assert done.stdout == "Imported 2 replies from 1 file.\n"


@pytest.mark.parametrize("format", ["jsonl", "parquet"])
def test_exported_cards_import_again_as_the_same_replies(cli, store, format):
    path = log(
        "log.jsonl", FULL | {"id": "a", "labels": {"pii": "pass"}}, HELLO | {"id": "b", "contexts": []}
    )
    import_paths(store, [path])

    cli("cards", "--format", format, "--output", f"cards.{format}")

    assert list(read_reply_log(f"cards.{format}")) == list(read_reply_log(path))


def rows_of(words):
    return [{"question": word, "answer": "Yes."} for word in words.split()]


MANY = " ".join(f"q{number}" for number in range(30))


@pytest.mark.parametrize(
    ("yesterday", "tonight", "new"),
    [
        ("hi a b", "hi c d", 3),
        ("hi a", "hi", 1),
        ("hi", "a hi b", 3),
        ("a b", "a c b", 3),
        (f"{'hi ' * 25} a", f"{'hi ' * 25} b", 26),
        (f"{MANY} {MANY.upper()}", f"{MANY} {MANY.replace('q', 'r')}", 60),
        ("a b", "a b c", 1),
        ("a b", "c a b", 1),
        (MANY, MANY.replace("q7", "fixed"), 1),
        (f"{MANY} a b", MANY, 0),
    ],
)
def test_a_file_is_the_same_log_only_if_it_has_grown_or_been_repaired(store, yesterday, tonight, new):
    added(store, log("night.jsonl", *rows_of(yesterday)))

    assert added(store, log("night.jsonl", *rows_of(tonight))) == new
    assert added(store, Path("night.jsonl")) == 0


def test_a_repaired_row_is_the_only_one_added(store):
    first, second, third = rows_of("a b c")

    assert added(store, log("log.jsonl", first, second | {"latency_s": "slow"}, third)) == 2
    assert added(store, log("log.jsonl", first, second, third)) == 1


@pytest.mark.parametrize(("values", "unit"), [((0.8, 12, 15), "seconds"), ((12, 900, 2400), "milliseconds")])
def test_the_unit_that_was_taken_is_said_once(cli, values, unit):
    path = log("log.jsonl", *(HELLO | {"metadata": {"latency": value}} for value in values))

    assert cli("import", path).stderr.count(f"was read as {unit}.") == 1
    assert (
        len({reply.latency_s / value for reply, value in zip(read_reply_log(path), values, strict=True)}) == 1
    )


@pytest.mark.parametrize("values", [(12, 15, 2400), (40, 60, 80)])
def test_latencies_that_leave_their_unit_open_are_asked_about(cli, values):
    done = cli("import", log("log.jsonl", *(HELLO | {"latency": value} for value in values)), code=2)

    assert done.stderr.count("could be seconds or milliseconds") == 1
    assert "Imported 0 replies" in done.stdout


@pytest.mark.parametrize(
    ("name", "encoding", "separator"), [("log.csv", "windows-1252", ";"), ("log.txt", "utf-16", "\t")]
)
def test_excels_encodings_are_read_with_the_option_that_the_message_names(cli, name, encoding, separator):
    text = "question,answer\r\nHello,Hi\r\nCafé?,It’s €3.\r\n"
    Path(name).write_bytes(text.replace(",", separator).encode(encoding))

    assert f"--encoding {encoding}" in cli("import", name, code=2).stderr
    cli("import", name, "--encoding", encoding)

    cards = map(json.loads, cli("cards", "--format", "jsonl").stdout.splitlines())
    assert sorted(card["answer"] for card in cards) == ["Hi", "It’s €3."]


@pytest.mark.parametrize(("encoding", "cause"), [("latin-99", "no encoding"), ("utf-16", "is not utf-16")])
def test_a_wrong_encoding_is_an_error(cli, encoding, cause):
    assert cause in cli("import", log("log.jsonl", HELLO), "--encoding", encoding, code=2).stderr


@pytest.mark.parametrize(
    "cells",
    [
        {"service": "shop", "Env": "staging", "tags": {"brand": "acme", "vip": True}, "Tenant ID": 7},
        {"Service Name": "shop", "environment": "staging", "tags": "brand:acme, vip", "tenant": {"id": 7}},
        {"service": "shop", "env": "staging", "tags.brand": "acme", "metadata.vip": "true", "tenant.id": "7"},
        {
            "tags": ["vip"],
            "metadata": {"service": "shop", "env": "staging", "brand": "acme", "tenant": {"id": 7}}
            | {"langgraph_step": 2, "user_id": "u-1"},
        },
    ],
)
def test_a_logs_columns_give_the_service_the_environment_and_the_tags(cli, cells):
    Path("reportcard.toml").write_text('[tags]\nattributes = ["tenant.id"]\n')
    cli("import", log("log.jsonl", HELLO | cells | {"other": "ignored"}))

    card = json.loads(cli("cards", "--format", "jsonl").stdout)

    assert (card["service"], card["environment"]) == ("shop", "staging")
    assert card["tags"] == {"tenant.id": "7", "brand": "acme", "vip": "true"}


def test_naming_another_tag_in_the_settings_adds_no_reply_twice(store):
    path = log("log.jsonl", HELLO | {"tenant": "acme"})

    assert added(store, path) == 1
    assert import_paths(store, [path], tag_columns=["tenant"]).new_replies == 0


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize(
    "last", [{"question": "Total"}, {"id": "Grand total:"}, {"id": "Summe", "answer": 2}, {"note": "AVERAGE"}]
)
def test_a_row_of_totals_is_skipped_with_a_note(store, suffix, last):
    blank = dict.fromkeys(["note", "id", "question", "answer"])
    rows = [HELLO | {"id": name, "input_tokens": 600} for name in "ab"] + [last | {"input_tokens": 1200}]
    write_table(f"log.{suffix}", [blank | row for row in rows])

    report = import_paths(store, [Path(f"log.{suffix}")])

    assert (report.new_replies, report.bad_rows) == (2, 0)
    assert ["4: a row of totals" in note for note in report.notes] == [True]


@pytest.mark.parametrize(
    "cells", [{"answer": "42"}, {"answer": "£9."}, {"id": 7}, {"error": "Timeout"}, {"timestamp": 1774432800}]
)
def test_a_customer_can_ask_for_the_total(store, cells):
    write_table("log.csv", [{"question": "Total", "answer": None, "input_tokens": 9} | cells])

    assert added(store, Path("log.csv")) == 1


def test_a_log_too_large_to_hold_is_known_again_like_a_small_one(store):
    rows = [HELLO | {"id": "first"}, *({"question": f"{n}?", "answer": "x" * 9_000_000} for n in range(4))]

    assert added(store, log("night.jsonl", *rows)) == 5
    assert added(store, log("night.jsonl", *rows, HELLO)) == 1


@pytest.mark.parametrize("text", ["a\x1eb", "a\x00b"])
def test_control_characters_stay_in_their_own_row(cli, text):
    cli("import", log("log.jsonl", HELLO | {"id": text, "question": text}, HELLO | {"id": "second"}))

    cards = map(json.loads, cli("cards", "--format", "jsonl").stdout.strip().split("\n"))
    assert {card["id"]: card["question"] for card in cards} == {text: text, "second": "Hello"}


def test_bytes_in_parquet_that_are_no_text_spoil_only_a_row_that_needs_them():
    columns = {"question": [b"Hello", b"Caf\xe9"], "answer": ["Hi"] * 2, "embedding": [b"\xff"] * 2}
    pq.write_table(pa.table(columns | {"id": pa.array([b"\xff" * 16] * 2, pa.binary(16))}), "log.parquet")

    good, bad = read_reply_log("log.parquet")

    assert (good.id, good.question, bad.place) == ("ff" * 16, "Hello", "row 2")


def test_a_parquet_export_keeps_why_a_reply_has_no_answer(cli, store):
    stopped = {"question": "Hi?", "stopped_by": "topics", "other_outputs": ["off_topic"]}
    store_replies(store, [stopped, {"content_hint": "Turn on content capture."}])
    cli("cards", "--format", "parquet", "--output", "cards.parquet")

    replies = list(read_reply_log("cards.parquet"))

    assert [(one.stopped_by, one.other_outputs, one.content_hint, one.errored) for one in replies] == [
        ("topics", ("off_topic",), None, False),
        (None, (), "Turn on content capture.", False),
    ]
