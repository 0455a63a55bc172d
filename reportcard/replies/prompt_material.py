"""Finds reference material that an app pasted into a prompt."""

import re
from typing import NamedTuple

from reportcard.model import Context

_NOUNS = "context|sources?|documents?|articles?|passages?|excerpts?|search results|knowledge base"
_LABEL = re.compile(r"^\[(?=[^\]\n]{0,40}\d)([\w .:#/-]{1,40})\]:?[ \n]", re.MULTILINE)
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


class Material(NamedTuple):
    contexts: list[Context]
    rest: str
    """The prompt without them."""


def find_material(prompt: str) -> Material:
    return _labelled(prompt) or _tagged(prompt) or _headed(prompt) or Material([], prompt)


def _labelled(prompt: str) -> Material | None:
    """Passages that each start a line with a label to cite, such as `[1]` or `[kb-7]`."""
    labels = list(_LABEL.finditer(prompt)) if "[" in prompt else []
    if not labels:
        return None
    last = labels[-1].end()
    # Nothing marks the end of the last passage but what follows it.
    closing = _END.search(prompt, last)
    end = closing.start() if closing else prompt.find("\n\n", last)
    ends = [*(label.start() for label in labels[1:]), len(prompt) if end < 0 else end]
    texts = [prompt[label.end() : end].strip() for label, end in zip(labels, ends, strict=True)]
    contexts = [Context(id=label[1], text=text) for label, text in zip(labels, texts, strict=True) if text]
    return Material(contexts, (prompt[: labels[0].start()].rstrip() + prompt[ends[-1] :]).strip())


def _tagged(prompt: str) -> Material | None:
    """Passages between tags, such as `<document id="7">`."""
    tags = list(_TAG.finditer(prompt)) if "</" in prompt else []
    # `source` is often a field of a document, and `context` the wrapper of several.
    names = {tag[2].lower() for tag in tags if tag[1]}
    name = min(names, key=lambda name: (name == "context", name == "source", name), default=None)
    contexts: list[Context] = []
    rest, opening, done = [], None, 0
    for tag in (tag for tag in tags if tag[2].lower() == name):
        if not tag[1]:
            opening = tag
        elif opening and (text := prompt[opening.end() : tag.start()].strip()):
            told = dict(_TAG_FIELD.findall(opening[3] or ""))
            label = told.get("id") or told.get("index") or str(len(contexts) + 1)
            contexts.append(Context(id=label, title=told.get("title"), url=told.get("url"), text=text))
            rest.append(prompt[done : opening.start()])
            opening, done = None, tag.end()
    return Material(contexts, "".join([*rest, prompt[done:]]).strip()) if contexts else None


def _headed(prompt: str) -> Material | None:
    """One block under a heading such as `Context:`. Its end is a guess, so the prompt is left whole."""
    heading = _HEADING.search(prompt) if "\n" in prompt else None
    if not heading:
        return None
    closing = _END.search(prompt, heading.end())
    text = prompt[heading.end() : closing.start() if closing else None].strip().strip("-").strip()
    return Material([Context(id="1", text=text)], prompt) if text else None
