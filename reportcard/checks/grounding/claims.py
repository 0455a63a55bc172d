"""Cuts an answer into the claims that it makes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reportcard.checks.grounding.citations import Citation
from reportcard.checks.grounding.talk import is_talk
from reportcard.text.sentences import Sentence, sentences
from reportcard.text.tables import table_rows

_CODE_BLOCK = re.compile(r"```[^`]*```")
_CITED = "\0"
# Where a clause that can stand alone begins.
_JOINT = re.compile(
    r"; | ?— ?| [–-] (?=\D)|, (?:but|so|though|although|however,?|as|since) (?!that\b|well\b|long\b|soon\b)| (?=because )"
    r"|(?:, and|,? but|,? so| and(?= I\b)) (?=(?:I|we|you)(?:['’]\w+)? )|, (?=(?:and |or )?(?:would|shall|do|can|is) (?:you|I|that)\b)"
    r"|(?<=\0),? (?:and|but|while|whereas) (?=[^\0]{1,300}\0)"
)
_PAUSE = re.compile(r"[,:!] ")
_FRAME = re.compile(
    r"(?i)[\W_]{0,4}(?:(?:based on|according to|from|as (?:\w+ed|per) in) (?:[\w']+ ){0,5}"
    r"(?:passages?|information|context|sources?|records?|documents?|see|system|provided|given|text)\b,? ?"
    r"|(?:i['’]m afraid|i can (?:see|confirm)|it (?:looks like|seems|appears)|(?:please )?(?:note|be aware)"
    r"|(?:do |please )?(?:also )?(?:bear|keep) in mind|our records show|i(?:['’]m| am) (?:sorry|happy|pleased|glad) to \w+(?: you)? that"
    r"|it(?:['’]s| is) (?:important|worth) (?:to note|noting))(?: that)?,? |(?:and|but|so|also|then|because(?! of)) |step \d+[:.] )"
)
_MARKUP = re.compile(r"[*`\0]+|(?<!\w)_+|_+(?!\w)")
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\(([^\s()]{1,500})\)")
_POINTER = re.compile(
    r"(?i)\W*(?:(?:for more[\w ]{0,20},? )?(?:please )?(?:see|read|refer)\b[\w ]{0,30}|[\w ]{0,24}:)?[\W_]*(?:and\W*)?(?:for [\w ]{1,30}\W*)?"
)
_FRAGMENT_WORDS = 6


@dataclass(frozen=True)
class Claim:
    start: int
    end: int
    text: str
    """The claim as a plain sentence: no markup, citation or courtesy, and with its list's or table's heading."""
    citations: tuple[Citation, ...] = ()


def claims(answer: str, cited: Sequence[Citation] = ()) -> Iterator[Claim]:
    """Claims in order. A line such as "Sources: [1], [2]" cites for those before it that cite nothing."""
    uncited: list[Claim] = []
    closing: list[Citation] = []
    for claim in _clauses(answer, cited):
        if not claim.text:
            closing += claim.citations
            continue
        if closing or claim.citations:
            yield from (replace(earlier, citations=tuple(closing)) for earlier in uncited)
            uncited, closing = [], []
        if claim.citations or not cited:
            yield claim
        else:
            uncited.append(claim)
    yield from (replace(earlier, citations=tuple(closing)) for earlier in uncited)


def _clauses(answer: str, cited: Sequence[Citation]) -> Iterator[Claim]:
    """Claims, and with no text, the citations that stand outside any claim."""
    text = _blanked(answer, cited)
    rows = table_rows(text)
    waiting = list(reversed(cited))

    def cited_before(end: int) -> tuple[Citation, ...]:
        taken = []
        while waiting and waiting[-1].start < end:
            taken.append(waiting.pop())
        return tuple(taken)

    lead_in, row_end = "", 0
    for sentence in sentences(text):
        if sentence.start < row_end:
            continue
        if outside := cited_before(sentence.start):
            yield Claim(sentence.start, sentence.start, "", outside)
        if row := rows.get(sentence.start):
            row_end = row.end
            yield Claim(row.start, row.end, _plain(row.text), cited_before(row.end))
        elif _CITED in sentence.text and _POINTER.fullmatch(sentence.text):
            continue
        elif _is_heading(sentence, text):
            lead_in = "" if is_talk(sentence.text) else _plain(sentence.text).rstrip(":.")
        else:
            lead_in = lead_in if _is_list_item(sentence, text) else ""
            spans = list(_claim_spans(sentence))
            marks = [cited_before(end) for _, end in spans[:-1]] + [
                cited_before(sentence.end) if spans else ()
            ]
            for place, (start, end) in enumerate(spans):
                plain = _plain(text[start:end])
                if lead_in and len(plain.split()) <= _FRAGMENT_WORDS:
                    plain = f"{lead_in}: {plain}"
                # A citation covers the clauses before it, and "According to X" those after.
                covering = next(filter(None, [*marks[place:], *reversed(marks[:place])]), ())
                yield Claim(start, end, plain, covering)
    yield Claim(len(text), len(text), "", cited_before(len(text)))


def _blanked(answer: str, cited: Sequence[Citation]) -> str:
    """The answer with code and citations struck out, and every offset as it was."""
    pieces, done = [], 0
    for citation in cited:
        pieces += [answer[done : citation.start], _CITED * (citation.end - citation.start)]
        done = citation.end
    return _CODE_BLOCK.sub(lambda code: "\n" * len(code[0]), "".join([*pieces, answer[done:]]))


def _is_heading(sentence: Sentence, text: str) -> bool:
    bare = sentence.text.rstrip("*_")
    is_bold = sentence.text.startswith("**") and sentence.text.endswith("**") and not bare.endswith(".")
    is_marked = text[max(0, sentence.start - 2) : sentence.start] == "# "
    followed = text[sentence.end : sentence.end + 3].lstrip(" ").startswith(("\n", "\r"))
    return followed and (is_marked or is_bold or bare.endswith(":")) and not re.search(r"[£$€]\d|\d%", bare)


def _is_list_item(sentence: Sentence, text: str) -> bool:
    return bool(
        re.search(r"(?:\n\s*(?:[-*+•]|\d+[.)]) +|\n)$", text[max(0, sentence.start - 12) : sentence.start])
    )


def _claim_spans(sentence: Sentence) -> Iterator[tuple[int, int]]:
    text = sentence.text
    joints = list(_JOINT.finditer(text))
    starts, ends = [0, *(joint.end() for joint in joints)], [*(joint.start() for joint in joints), len(text)]
    if text.rstrip('*_"”)\0 ').endswith(("?", "？")):
        asks_from_the_start = re.match(
            r"(?i)\W*(?:wh\w+|how|is|are|do|does|did|can|could|would|shall|may)\b", text
        )
        starts = [] if asks_from_the_start else starts[:-1]
    for start, end in zip(starts, ends, strict=False):
        start, end = _without_courtesy(text, start, end)
        if not is_talk(text[start:end].replace(_CITED, "")):
            yield sentence.start + start, sentence.start + end


def _without_courtesy(text: str, start: int, end: int) -> tuple[int, int]:
    """Narrows "Yes, sorry, it closes at six, I'm afraid" to what it says."""
    for _ in range(6):
        pause = _PAUSE.search(text, start, min(end, start + 120))
        if frame := _FRAME.match(text, start, end):
            start = frame.end()
        elif (
            pause
            and is_talk(opening := text[start : pause.start()].replace(_CITED, ""))
            and _is_aside(opening)
        ):
            start = pause.end()
        else:
            break
    last = text.rfind(", ", start, end)
    if last > 0 and re.fullmatch(
        r"(?i)(?:i['’]m afraid|sorry|though|unfortunately|thanks|please)[\W_]*", text[last + 2 : end]
    ):
        end = last if _CITED not in text[last:end] else end
    return start, end


def _is_aside(opening: str) -> bool:
    """A refusal goes on past its commas: "I can't share names, addresses or orders"."""
    return len(opening.split()) <= 3 or not re.search(
        r"(?i)n['’]t\b|not\b|\b(?:unable|provide|confirm|can|no|need)\b", opening
    )


def _plain(text: str) -> str:
    words = _MARKUP.sub("", _LINK.sub(r"\1 (\2)", text)).split()
    plain = re.sub(r" (?=[.,;:!](?: |$))", "", " ".join(words)).strip(" ,;").replace(",.", ".")
    return plain and plain[0].upper() + plain[1:] + ("" if plain.endswith((".", "!")) else ".")
