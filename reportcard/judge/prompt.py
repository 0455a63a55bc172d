"""Builds the judge's prompt. Rules go in the system message, and logged text never does."""

from collections.abc import Iterator, Sequence
from string import Template

from reportcard.judge.model import Messages
from reportcard.judge.plan import JudgeTask, Question, prompt_text

_QUESTIONS_A_CALL = 24
_BYTES_A_TOKEN = 4


def rounds(task: JudgeTask) -> Iterator[list[Question]]:
    """The open questions, as many together as one call can answer."""
    questions = task.open_questions
    for start in range(0, len(questions), _QUESTIONS_A_CALL):
        yield questions[start : start + _QUESTIONS_A_CALL]


def messages_for(task: JudgeTask, questions: Sequence[Question]) -> Messages:
    # A text cannot hold its own hash, so nothing in the record can pass for a heading.
    fence = task.record.digest[:12]
    instructions = Template(prompt_text("instructions.txt")).substitute(
        fence=fence,
        notes=task.notes,
        rules="\n".join(question.rubric.wording(question.name) for question in questions),
    )
    blocks = [(block.name, block.content.text) for block in task.record.blocks]
    answer = task.record.answer.content.text
    for question in questions:
        if claims := [answer[start:end] for start, end in question.open_claims]:
            blocks.append((f"open claims for {question.name}", "\n".join(claims)))
    record = "\n".join(f"[[{fence} {name}]]\n{text}" for name, text in blocks)
    return [
        {"role": "system", "content": instructions},
        {"role": "user", "content": f"{record}\n[[{fence} end]]"},
    ]


def with_repair(messages: Messages) -> Messages:
    """The broken response is not sent back: it may repeat what an attacker wrote."""
    system, *others = messages
    return [system | {"content": f"{system['content']}\n{prompt_text('repair.txt')}"}, *others]


def estimated_tokens(*texts: str) -> int:
    return sum(len(text.encode()) for text in texts) // _BYTES_A_TOKEN + 1


def prompt_tokens(messages: Messages) -> int:
    return estimated_tokens(*(message["content"] for message in messages))
