"""What retrieval gave to the model: a retriever's documents, or material pasted into the prompt."""

import re
from typing import Any, NamedTuple

from reportcard.messages.values import dict_of, from_json, list_of, name_of, text_of
from reportcard.model import Context
from reportcard.replies.step import Step

_NOUNS = "context|sources?|documents?|articles?|passages?|excerpts?|search results|knowledge base"
# It starts a line. Looking behind the bracket is several times faster than `^`.
_LABEL = re.compile(r"\[(?<![^\n]\[)(?=[^\]\n]{0,40}\d)([\w .:#/-]{1,40})\]:?[ \n]")
_TAG = re.compile(
    r"<(/?)(doc|document|source|passage|article|chunk|context)(\s[^<>]{0,300})?>", re.IGNORECASE
)
_TAG_FIELD = re.compile(r"""\b(id|index|title|url)=["']([^"']*)["']""")
_HEADING = re.compile(
    rf"^(?:#{{1,4}} )?(?:\w{{1,12}} )?(?:{_NOUNS}):|^#{{1,4}} (?:{_NOUNS})$|^Context information is below\.",
    re.IGNORECASE | re.MULTILINE,
)
_END = re.compile(
    r"^(?:#{1,4} )?(?:(?:\w{1,12} )?(?:question|query|answer|instructions|rules):|Given the context)",
    re.IGNORECASE | re.MULTILINE,
)


class SplitPrompt(NamedTuple):
    passages: list[dict[str, Any]]
    """The fields of a context each. Most are never needed, since a retriever's span has them too."""
    rest: str
    """The prompt without them."""


def contexts_of(
    steps: list[Step], call: Step, in_system: SplitPrompt, question: str | None
) -> tuple[Context, ...] | None:
    """The retrievers' documents, or else the material in the prompt of the call that answered."""
    retrievals = [step for step in steps if step.kind == "retrieval"]
    reranks = [step for step in steps if step.kind == "rerank"]
    if found := _recorded(reranks) or _recorded(retrievals):
        return found
    sent = call.question
    if passages := (*in_system.passages, *(find_material(sent).passages if sent else ())):
        return tuple(Context(**passage) for passage in passages)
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
    if metadata := fields.get("metadata"):
        fields = dict_of(from_json(metadata)) | {
            name: value for name, value in fields.items() if value not in (None, "")
        }
    return Context(
        id=name_of(fields.get("id"), fields.get("source")) or str(place),
        title=name_of(fields["title"]) if "title" in fields else None,
        url=name_of(fields["url"]) if "url" in fields else None,
        text=text,
    )


def find_material(prompt: str) -> SplitPrompt:
    return _labelled(prompt) or _tagged(prompt) or _headed(prompt) or SplitPrompt([], prompt)


def _labelled(prompt: str) -> SplitPrompt | None:
    """Passages that each start a line with a label to cite, such as `[1]` or `[kb-7]`."""
    labels = list(_LABEL.finditer(prompt)) if "[" in prompt else []
    if not labels:
        return None
    last = labels[-1].end()
    # Nothing marks the end of the last passage but what follows it.
    closing = _END.search(prompt, prompt.find("\n", last - 1)) if "\n" in prompt[last - 1 :] else None
    end = closing.start() if closing else prompt.find("\n\n", last)
    ends = [*map(re.Match.start, labels[1:]), len(prompt) if end < 0 else end]
    contexts = [
        {"id": label[1], "text": text}
        for label, end in zip(labels, ends, strict=True)
        if (text := prompt[label.end() : end].strip())
    ]
    return SplitPrompt(contexts, (prompt[: labels[0].start()].rstrip() + prompt[ends[-1] :]).strip())


def _tagged(prompt: str) -> SplitPrompt | None:
    """Passages between tags, such as `<document id="7">`."""
    tags = list(_TAG.finditer(prompt)) if "</" in prompt else []
    # `source` is often a field of a document, and `context` the wrapper of several.
    names = {tag[2].lower() for tag in tags if tag[1]}
    name = min(names, key=lambda name: (name == "context", name == "source", name), default=None)
    contexts: list[dict[str, Any]] = []
    rest, opening, done = [], None, 0
    for tag in (tag for tag in tags if tag[2].lower() == name):
        if not tag[1]:
            opening = tag
        elif opening and (text := prompt[opening.end() : tag.start()].strip()):
            told = dict(_TAG_FIELD.findall(opening[3] or ""))
            label = told.get("id") or told.get("index") or str(len(contexts) + 1)
            contexts.append({"id": label, "title": told.get("title"), "url": told.get("url"), "text": text})
            rest.append(prompt[done : opening.start()])
            opening, done = None, tag.end()
    return SplitPrompt(contexts, "".join([*rest, prompt[done:]]).strip()) if contexts else None


def _headed(prompt: str) -> SplitPrompt | None:
    """One block under a heading such as `Context:`. Its end is a guess, so the prompt is left whole."""
    heading = _HEADING.search(prompt) if "\n" in prompt else None
    if not heading:
        return None
    closing = _END.search(prompt, heading.end())
    text = prompt[heading.end() : closing.start() if closing else None].strip().strip("-").strip()
    return SplitPrompt([{"id": "1", "text": text}], prompt) if text else None
