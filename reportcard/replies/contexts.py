"""What retrieval gave to the model."""

from typing import Any

from reportcard.model import Context
from reportcard.replies.prompt_material import find_material
from reportcard.replies.step import Step
from reportcard.replies.values import dict_of, from_json, list_of, name_of, text_of


def contexts_of(
    steps: list[Step], call: Step, in_system: list[Context], question: str | None
) -> tuple[Context, ...] | None:
    """The retrievers' documents, or else the material in the prompt of the call that answered."""
    retrievals = [step for step in steps if step.kind == "retrieval"]
    reranks = [step for step in steps if step.kind == "rerank"]
    if found := _recorded(reranks) or _recorded(retrievals):
        return found
    sent = call.question
    if found := (*in_system, *(find_material(sent).contexts if sent else ())):
        return found
    if any(step.documents for step in retrievals):
        # The documents are known by id only, and are somewhere in the prompt.
        texts = [text for text in (call.system, sent if sent != question else None) if text]
        return (Context(id="prompt", text="\n\n".join(texts)),) if texts else None
    return () if any(step.documents == [] and not step.error for step in retrievals) else None


def _recorded(steps: list[Step]) -> tuple[Context, ...]:
    by_text: dict[str, Context] = {}
    for step in steps:
        for found in step.documents or ():
            for document in list_of(dict_of(found).get("documents", found)):
                if context := _read_document(document, len(by_text) + 1):
                    by_text.setdefault(context.text, context)
    return tuple(by_text.values())


def _read_document(document: Any, place: int) -> Context | None:
    fields = document if isinstance(document, dict) else {"text": document}
    text = text_of(fields.get("content") or fields.get("text") or fields.get("page_content"))
    if not text:
        return None
    metadata = dict_of(from_json(fields.get("metadata")))
    return Context(
        id=name_of(fields.get("id"), metadata.get("id"), metadata.get("source")) or str(place),
        title=name_of(fields.get("title"), metadata.get("title")),
        url=name_of(fields.get("url"), metadata.get("url")),
        text=text,
    )
