"""Reads the labelled sentences in claims/. Its README gives the format."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from reportcard.checks.quality.acts import ACTS_HEAD
from reportcard.model import Reply
from reportcard.text.language import is_english

CLAIMS_FOLDER = Path(__file__).with_name("claims")

_LINE = re.compile(rf"([csdxu])((?:[ ,]+(?:\d+|[pqh])\b)*)(?: ({'|'.join(ACTS_HEAD.labels)}))? ?\| ?(.+)")
_CALL = re.compile(r"(\S+) ?(.*?) ?-> (.*)")
_ROLES = {"USER": "user", "BOT": "assistant"}


class Line(NamedTuple):
    label: str
    """c: chat. s: supported. d: supported through a calculation. x: contradicted. u: unsupported."""
    rests_on: frozenset[str]
    """Numbers of sources, and p, q or h for the prompt, the question and the history."""
    act: str
    text: str


@dataclass
class Scenario:
    name: str
    fields: dict[str, Any] = field(default_factory=dict)
    """The question, system prompt and history of its replies."""
    sources: list[str | dict[str, Any]] = field(default_factory=list)
    """Passages and tool calls."""
    lines: list[Line] = field(default_factory=list)

    @property
    def is_english(self) -> bool:
        said = " ".join(line.text for line in self.lines)
        return all(map(is_english, (said, *(one for one in self.sources if isinstance(one, str)))))

    def source_ids(self, rests_on: frozenset[str]) -> list[str]:
        """Patterns for the ids that these sources have in a reply."""
        ids = {"p": "system", "q": "question", "h": r"history:\d+"}
        for number, source in enumerate(self.sources, 1):
            place = sum(type(other) is type(source) for other in self.sources[:number])
            ids[str(number)] = str(place) if isinstance(source, str) else f"tool:{place}"
        return [ids[name] for name in sorted(rests_on) if name in ids]

    def reply(self, answer: str, sources: list[str | dict[str, Any]]) -> Reply:
        contexts = [source for source in sources if isinstance(source, str)]
        calls = [source for source in sources if isinstance(source, dict)]
        return Reply.model_validate(
            self.fields | {"answer": answer, "contexts": contexts, "tool_calls": calls}
        )


def scenarios(folder: Path = CLAIMS_FOLDER) -> Iterator[Scenario]:
    for path in sorted(folder.glob("*.txt")):
        found: list[Scenario] = []
        for number, text in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if text.startswith("### "):
                found.append(Scenario(text[4:], defaultdict(list)))
            elif text.strip() and not (found and _add(text, found[-1])):
                raise ValueError(f"{path}, line {number}: this is neither a source nor a labelled sentence.")
        yield from found


def _add(text: str, scenario: Scenario) -> bool:
    kind, _, rest = text.partition(": ")
    unfolded = rest.replace("\\n", "\n")
    if line := _LINE.fullmatch(text):
        scenario.lines.append(
            Line(line[1], frozenset(re.findall(r"\w+", line[2])), line[3] or "none", line[4])
        )
    elif kind == "SRC":
        scenario.sources.append(unfolded)
    elif kind == "TOOL" and (call := _CALL.fullmatch(rest)):
        # In JSON, a line break stays escaped.
        result = call[3] if call[3].startswith(("{", "[")) else call[3].replace("\\n", "\n")
        outcome = {"error": result[6:]} if result.startswith("ERROR") else {"result": result}
        scenario.sources.append({"name": call[1], "arguments": json.loads(call[2] or "{}")} | outcome)
    elif kind in _ROLES:
        scenario.fields["history"].append({"role": _ROLES[kind], "content": unfolded})
    elif kind in ("SYS", "Q"):
        scenario.fields["system" if kind == "SYS" else "question"] = unfolded
    else:
        return False
    return True
