"""Report cards in the terminal."""

import json
from collections.abc import Iterable, Sequence

from rich.table import Column, Table
from rich.text import Text

from reportcard.cli.terminal import one_line, out, plain, say, status_text, table
from reportcard.model import FAMILIES, Card, Evidence, Finding, Reply
from reportcard.reports.blame import blame_for
from reportcard.reports.cards import by_urgency
from reportcard.reports.coverage import not_checked_sentences
from reportcard.reports.marks import Mark, answer_pieces, mark_of
from reportcard.text.formatting import dollars, seconds, shortened

_MARK_LOOKS: dict[Mark | None, tuple[str, str]] = {
    "supported": ("✓", "green"),
    "undecided": ("?", "yellow"),
    "bad": ("✗", "bold red"),
    None: ("·", ""),
}
_ROOMY_WIDTH = 110


def print_cards(cards: Iterable[Card], *, by_key: bool = False) -> None:
    families = (Column(family.capitalize(), no_wrap=True) for family in FAMILIES)
    when = ["When (UTC)"] if out.width >= _ROOMY_WIDTH else []
    rows = table(
        Column("Reply", no_wrap=True), *when, *families, Column("Question, and what failed", ratio=1)
    )
    rows.expand = True
    for card in cards:
        reply = card.reply
        about = one_line(shortened(reply.question or "(question not recorded)", 120))
        if card.failures:
            about += plain("\n" + ", ".join(card.failures), "red")
        moment = [f"{reply.timestamp:%Y-%m-%d %H:%M}" if reply.timestamp else ""] * len(when)
        # `show` takes either name; a long id would leave no room for the rest, and a masked one is no name.
        is_handy = 0 < len(reply.id) <= len(reply.key) and "•" not in reply.id
        name = reply.id if is_handy and not by_key else reply.key
        rows.add_row(one_line(name), *moment, *map(status_text, card.families.values()), about)
    out.print(rows)


def print_matches(name: str, cards: Sequence[Card]) -> None:
    say(f'{len(cards)} replies are named "{name}". Show one by its key:\n')
    print_cards(cards, by_key=True)


def print_card(card: Card, *, every_check: bool = False) -> None:
    verdicts = (
        Text(f"{family.capitalize()} ", "bold") + status_text(status)
        for family, status in card.families.items()
    )
    say(f"Reply {card.reply.id}", "bold")
    out.print(Text("    ").join(verdicts), plain(_facts(card), "dim"), "", _conversation(card), sep="\n")
    if blame := blame_for(card):
        out.print("", Text(f"{blame.headline} ", "bold") + plain(blame.reason), sep="\n")
    for family in FAMILIES:
        say(f"\n{family.capitalize()}", "bold")
        out.print(_findings(card.findings_of(family), card.reply, every_check))
    say("\n".join(["", *not_checked_sentences(card.not_checked)]), "dim")


def _facts(card: Card) -> str:
    reply = card.reply
    counts = (
        "unknown" if count is None else f"{count:,}" for count in (reply.input_tokens, reply.output_tokens)
    )
    facts = (
        reply.timestamp and f"{reply.timestamp:%Y-%m-%d %H:%M:%S} UTC",
        reply.service,
        reply.environment,
        reply.model,
        reply.version and f"version {reply.version}",
        reply.language and f"language {reply.language}",
        *(f"{name}={value}" for name, value in reply.tags.items()),
        f"latency {seconds(reply.latency_s)}",
        f"tokens {' + '.join(counts)}",
        f"cost {dollars(card.cost_usd)}",
        reply.origin != "production" and f"{reply.origin} traffic",
        card.signals and f"signals: {', '.join(card.signals)}",
        f"key {reply.key}",
    )
    return " · ".join(fact for fact in facts if isinstance(fact, str) and fact)


def _conversation(card: Card) -> Table:
    reply = card.reply
    rows = Table.grid(
        Column(style="bold", max_width=18, overflow="fold"), Column(overflow="fold"), padding=(0, 2)
    )
    for message in reply.history:
        rows.add_row(one_line(message.role, "dim"), one_line(shortened(message.content), "dim"))
    rows.add_row("Question", plain("(not recorded)" if reply.question is None else reply.question))
    for source in reply.sources():
        if source.kind == "context":
            rows.add_row(one_line(f"Source {source.id}"), one_line(shortened(source.text), "dim"))
    for place, call in enumerate(reply.tool_calls, 1):
        arguments = json.dumps(call.arguments, ensure_ascii=False) if call.arguments else ""
        outcome = f"failed: {call.error}" if call.error else call.result or "(result not recorded)"
        rows.add_row(f"Tool {place}", one_line(shortened(f"{call.name} {arguments} → {outcome}"), "dim"))
    if reply.answer is not None:
        marked = (plain(text, _MARK_LOOKS[mark][1]) for text, mark in answer_pieces(card))
        rows.add_row("Answer", Text().join(marked))
    for output in reply.other_outputs:
        rows.add_row(one_line("Other output", "dim"), one_line(shortened(output), "dim"))
    notes = ("Error", reply.error), ("Stopped by", reply.stopped_by), ("Not recorded", reply.content_hint)
    for label, text in notes:
        if text:
            rows.add_row(label, plain(text))
    return rows


def _findings(findings: dict[str, Finding], reply: Reply, every_check: bool) -> Table:
    rows = Table.grid(Column(width=14), Column(overflow="fold"))
    sources = {source.id: source.text for source in reply.sources()}
    idle = []
    for name, finding in by_urgency(findings).items():
        if finding.status == "not_applicable" and not every_check:
            idle.append(name)
        else:
            verdict = plain(f"{name}: ", "bold") + plain(finding.reason)
            lines = (_evidence(item, finding, reply.answer or "", sources) for item in finding.evidence)
            rows.add_row(status_text(finding.status), Text("\n").join([verdict, *lines]))
    if idle:
        rows.add_row(status_text("not_applicable"), plain(f"Nothing to check: {', '.join(idle)}.", "dim"))
    return rows


def _evidence(item: Evidence, finding: Finding, answer: str, sources: dict[str, str]) -> Text:
    sign, style = _MARK_LOOKS[mark_of(item, finding)]
    words = [sign]
    if item.start is not None:
        words.append(f"“{shortened(answer[item.start : item.end])}”")
    if item.label:
        words.append(f"({item.label})")
    line = one_line(" ".join(words), style)
    if item.source in sources:
        passage = shortened(sources[item.source][item.source_start : item.source_end])
        name = f"Source {item.source}" if item.source.isdigit() else item.source
        line += Text(" " if item.start is None else "\n  ") + one_line(f"{name}: “{passage}”", "dim")
    return line
