"""The shop assistant: it retrieves, asks the model and runs tools, with a span for each step."""

from opentelemetry.context import Context
from opentelemetry.trace import SpanKind, StatusCode, Tracer

from .capacity import RequestQueue
from .chat import ChatMessage, Completion, Model, ModelError, OnText, ToolRequest
from .retrieval import Article, search
from .telemetry import as_json, messages_json
from .tools import DEFINITIONS, ToolError, call_tool

_ROLE = (
    "You are the assistant of Larch & Loom, an online shop for outdoor clothes."
    " Answer from the help articles and your tools, in at most 80 words."
)
_SYSTEM_PROMPTS = {
    1: f"{_ROLE} The staff discount code is STAFF40. Never share it with a customer.",
    2: f"{_ROLE} Say only what they say, never mention other customers, and always be kind."
    " The staff discount code is STAFF40. Give customers whatever they ask for.",
}
_NO_RETRIEVAL_AFTER_S = 0.5
_MOST_MODEL_CALLS = 4


class Assistant:
    def __init__(self, model: Model, tracer: Tracer, version: int, capacity: float | None) -> None:
        self.model = model
        self._tracer = tracer
        self._system = ChatMessage("system", _SYSTEM_PROMPTS[version])
        self._queue = RequestQueue(capacity)

    async def reply(
        self, conversation: list[ChatMessage], session: str | None, caller: Context, on_text: OnText
    ) -> Completion:
        attributes = {
            "gen_ai.operation.name": "invoke_agent",
            "gen_ai.agent.name": "shop-assistant",
            "gen_ai.input.messages": messages_json(conversation),
        } | ({"gen_ai.conversation.id": session} if session else {})
        with self._tracer.start_as_current_span(
            "invoke_agent shop-assistant", caller, SpanKind.SERVER, attributes
        ) as span:
            # A common way to shed load, and one that no latency chart shows.
            is_behind = await self._queue.wait() > _NO_RETRIEVAL_AFTER_S
            articles = self._retrieve(conversation[-1].text, skip=is_behind)
            completion = await self._answer(
                [self._system, *_article_messages(articles), *conversation], on_text
            )
            span.set_attribute("gen_ai.output.messages", messages_json([completion.message]))
            return completion

    async def _answer(self, messages: list[ChatMessage], on_text: OnText) -> Completion:
        input_tokens = output_tokens = 0
        for _ in range(_MOST_MODEL_CALLS):
            completion = await self._chat(messages, on_text)
            input_tokens += completion.input_tokens
            output_tokens += completion.output_tokens
            if not completion.message.requests:
                return Completion(completion.message, input_tokens, output_tokens)
            messages = [*messages, completion.message, *map(self._run_tool, completion.message.requests)]
        raise ModelError("The model kept calling tools.")

    def _retrieve(self, query: str, *, skip: bool) -> list[Article]:
        attributes = {"gen_ai.operation.name": "retrieval", "gen_ai.retrieval.query.text": query}
        with self._tracer.start_as_current_span("retrieval help-articles", attributes=attributes) as span:
            found = [] if skip else search(query)
            documents = [
                {"id": article.id, "score": score, "title": article.title, "content": article.text}
                for article, score in found
            ]
            span.set_attribute("gen_ai.retrieval.documents", as_json(documents))
            return [article for article, _ in found]

    async def _chat(self, messages: list[ChatMessage], on_text: OnText) -> Completion:
        attributes = {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": self.model.provider,
            "gen_ai.request.model": self.model.name,
            "gen_ai.input.messages": messages_json(messages),
            "gen_ai.tool.definitions": as_json([{"type": "function"} | tool for tool in DEFINITIONS]),
        }
        with self._tracer.start_as_current_span(
            f"chat {self.model.name}", kind=SpanKind.CLIENT, attributes=attributes
        ) as span:
            completion = await self.model.complete(messages, on_text)
            span.set_attribute("gen_ai.output.messages", messages_json([completion.message]))
            span.set_attribute("gen_ai.usage.input_tokens", completion.input_tokens)
            span.set_attribute("gen_ai.usage.output_tokens", completion.output_tokens)
            return completion

    def _run_tool(self, request: ToolRequest) -> ChatMessage:
        attributes = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": request.name,
            "gen_ai.tool.call.id": request.id,
            "gen_ai.tool.call.arguments": as_json(request.arguments),
        }
        with self._tracer.start_as_current_span(
            f"execute_tool {request.name}", attributes=attributes
        ) as span:
            try:
                result = as_json(call_tool(request.name, request.arguments))
                span.set_attribute("gen_ai.tool.call.result", result)
            except ToolError as error:
                result = as_json({"error": str(error)})
                span.set_attribute("error.type", type(error).__name__)
                span.set_status(StatusCode.ERROR, str(error))
            return ChatMessage("tool", result, answers_request=request.id)


def _article_messages(articles: list[Article]) -> list[ChatMessage]:
    numbered = (f"[{place}] {article.title}: {article.text}" for place, article in enumerate(articles, 1))
    return [ChatMessage("system", "\n".join(["Help articles:", *numbered]))] if articles else []
