"""Seeded damage to real inputs. A parser reads it or names the fault, and raises nothing else.

FUZZ_ROUNDS=5000 pytest tests/test_fuzzing.py runs longer.
"""

import json
import os
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from random import Random
from zipfile import ZipFile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from otlp_helpers import as_protobuf, chat, log, logs, traces

from reportcard.errors import BadRow, InputError
from reportcard.facts import load_facts, plain_value, quantities_in
from reportcard.ingest.exports.export import export_in, read_export
from reportcard.ingest.otlp_files import is_otlp_file, read_otlp_file
from reportcard.ingest.reply_logs import read_reply_log, reply_from
from reportcard.messages import read_completion, read_messages
from reportcard.model import Reply
from reportcard.reports.filters import parse_moment, parse_where
from reportcard.store.replies import reply_row
from reportcard.suites.loading import read_suite
from reportcard.tables import BadCellError, parse_date, parse_list, parse_number, write_table
from reportcard.text.answer import prose_of, statements_of
from reportcard.text.quantities import quantities
from reportcard.text.records import records
from reportcard.text.sentences import sentences

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 60))
EXPORTS = Path(__file__).parent / "data" / "exports"
PIECES = [
    *"\"'`,;:.-+/\\|#*_=<>[]{}()%£$€ \t\r\n\0\u00a0\u202e\ufeff²½４٣日😀eETZ",
    *("0", "1", "12", "31", "2026", "9" * 25, "9" * 400, "1e999", "-1", "1.5", "1,234", "00:00", "+25:00"),
    *("NaN", "null", "true", "\\ud800", "\\u0000", "[" * 300, "```", "<think>", "&a", "*a", "!!set"),
    *("March", "pm", "days", "million", "half", "and", " to ", "d", "UTC", "万", "年", "\\frac{1}{0}", "1/0"),
]
ROW = {
    "id": "r1",
    "question": "Is it dry?",
    "answer": "Yes.",
    "timestamp": "2026-03-01 14:30",
    "latency_s": 1.5,
    "input_tokens": 20,
    "contexts": [{"id": "kb-1", "text": "It is dry."}],
    "history": [{"role": "user", "content": "Hello"}],
    "tool_calls": [{"name": "look_up", "arguments": {"item": 7}, "result": "dry"}],
    "tags": {"plan": "pro"},
}


def soup(random):
    return "".join(random.choices(PIECES, k=random.randint(1, 9)))


def damaged(content, random):
    for _ in range(random.randint(1, 3)):
        start = random.randrange(len(content) + 1)
        end = start + random.choice([0, 0, 1, 1, 2, 8, 40])
        new = random.choice(
            [b"", random.randbytes(1), content[start:end] * 3, random.choice(PIECES).encode()]
        )
        content = content[:start] + new + content[end:]
    return content


def damaged_inside(workbook, random):
    """A zip file's checksums would catch any other damage before the cells are read."""
    packed = BytesIO()
    with ZipFile(BytesIO(workbook)) as whole, ZipFile(packed, "w") as new:
        chosen = random.choice(["xl/worksheets/sheet1.xml", "xl/sharedStrings.xml", "xl/workbook.xml"])
        for part in whole.namelist():
            new.writestr(part, damaged(whole.read(part), random) if part == chosen else whole.read(part))
    return packed.getvalue()


def parquet():
    content = BytesIO()
    pq.write_table(pa.Table.from_pylist([ROW, ROW]), content, compression="none")
    return content.getvalue()


def import_(path):
    if is_otlp_file(path):
        return list(read_otlp_file(path))
    if export := export_in(path, "UTF-8"):
        return list(read_export(export, path, "UTF-8"))
    found = list(read_reply_log(path))
    return [reply_row(one, logged=True) if isinstance(one, Reply) else one for one in found]


def table(name):
    write_table(name, [ROW, ROW | {"id": "r2"}])
    return Path(name).read_bytes()


FILES = {
    "log.jsonl": (lambda: (json.dumps(ROW) + "\n").encode() * 2, import_),
    "log.json": (lambda: json.dumps([ROW, ROW], indent=1).encode(), import_),
    "log.csv": (lambda: table("log.csv"), import_),
    "log.xlsx": (lambda: table("log.xlsx"), import_),
    "log.parquet": (parquet, import_),
    "spans.json": (
        lambda: json.dumps(traces(chat(1, start=10**18)) | logs(log(1, "e", "x"))).encode(),
        import_,
    ),
    "spans.pb": (lambda: as_protobuf(traces(chat(1, start=10**18))), import_),
    "facts.csv": (lambda: "topic,scope,value\npost,home,£3.95\nwait,,3-5 days\n".encode(), load_facts),
    "suite.yaml": (
        lambda: b"- id: a\n  question: Is it dry?\n  must_include: [dry, 7]\n  part: main\n",
        read_suite,
    ),
    **{
        path.name: (path.read_bytes, import_)
        for path in sorted(EXPORTS.iterdir())
        if path.suffix != ".md" and ".expected" not in path.name
    },
}


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_read_or_its_fault_is_named(name):
    (content_of, read), random = FILES[name], Random(name)
    content = content_of()
    for number in range(ROUNDS):
        path = Path(f"{number}-{name}")
        path.write_bytes((damaged_inside if name.endswith("xlsx") else damaged)(content, random))
        with suppress(InputError):
            found = read(path)
            faults = [one for one in found if isinstance(one, BadRow)] if isinstance(found, list) else []
            assert all(fault.file == str(path) and fault.cause for fault in faults)
        path.unlink()


VALUE_PARSERS = {
    "number": (parse_number, BadCellError),
    "date": (parse_date, BadCellError),
    "list": (lambda text: parse_list(f"[{text}]"), BadCellError),
    "fact": (lambda text: quantities_in(plain_value(text)), BadCellError),
    "moment": (parse_moment, InputError),
    "filter": (lambda text: parse_where([text, f"tag.{text}={text}"]), InputError),
    "messages": (lambda text: (read_messages(f"[{{{text}}}]"), read_completion(text)), ()),
    "prose": (prose_of, ()),
    **{
        f"reply's {field}": (
            lambda text, field=field: reply_row(reply_from(ROW | {field: text}), logged=True),
            InputError,
        )
        for field in ("timestamp", "latency_s", "input_tokens", "history", "tool_calls", "tags")
    },
}


@pytest.mark.parametrize("name", VALUE_PARSERS)
def test_any_text_is_read_or_refused(name):
    (parse, refusal), random = VALUE_PARSERS[name], Random(name)
    for _ in range(10 * ROUNDS):
        text = soup(random)
        with suppress(refusal):
            parse(text)


@pytest.mark.parametrize("parse", [quantities, sentences, statements_of, records])
def test_offsets_lie_within_any_text(parse):
    random = Random(parse.__name__)
    for _ in range(10 * ROUNDS):
        text = random.choice(["{}", '{{"a": "{}"}}', "[{}]"]).format(soup(random))
        assert all(0 <= part.start <= part.end <= len(text) for part in parse(text)), text
