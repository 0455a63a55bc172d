"""The assistant behind OpenAI's chat completions API, streaming or not."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from time import time
from typing import Any

from opentelemetry.propagate import extract
from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from .assistant import Assistant
from .capacity import Overloaded
from .chat import ChatMessage, Completion, ModelError
from .telemetry import as_json

SESSION_HEADER = "X-Session-Id"

_MAX_BODY_BYTES = 1_000_000


class _Said(BaseModel):
    role: str
    content: str | None = None


class _Asked(BaseModel):
    messages: list[_Said] = Field(min_length=1)
    stream: bool | None = False


def create_app(assistant: Assistant) -> Starlette:
    async def complete(request: Request) -> Response:
        try:
            asked = _Asked.model_validate_json(await request.body())
        except ValidationError:
            return _refusal(400, 'Send JSON such as {"messages": [{"role": "user", "content": "Hello"}]}.')
        if asked.messages[-1].role != "user":
            return _refusal(400, "The last message must be the user's.")
        return await _respond(assistant, asked, request)

    async def list_models(_: Request) -> Response:
        return JSONResponse({"object": "list", "data": [{"id": assistant.model.name, "object": "model"}]})

    routes = [
        Route("/v1/chat/completions", complete, methods=["POST"]),
        Route("/chat/completions", complete, methods=["POST"]),
        Route("/v1/models", list_models),
    ]
    return Starlette(routes=routes, max_body_size=_MAX_BODY_BYTES)


async def _respond(assistant: Assistant, asked: _Asked, request: Request) -> Response:
    conversation = [
        ChatMessage(said.role, said.content or "")
        for said in asked.messages
        if said.role in ("user", "assistant")
    ]
    session, caller = request.headers.get(SESSION_HEADER), extract(request.headers)
    pieces: asyncio.Queue[str | None] = asyncio.Queue()
    reply = asyncio.create_task(assistant.reply(conversation, session, caller, pieces.put_nowait))
    reply.add_done_callback(lambda _: pieces.put_nowait(None))
    head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time()), "model": assistant.model.name}

    # Until the first piece is sent, a failure can still have its own status code.
    first = await pieces.get()
    try:
        if asked.stream and first is not None:
            return StreamingResponse(_events(head, first, pieces, reply), media_type="text/event-stream")
        completion = await reply
    except Overloaded as error:
        return _refusal(429, str(error))
    except ModelError as error:
        return _refusal(502, str(error))
    choice = {"index": 0, "message": {"role": "assistant", "content": completion.message.text}}
    body = {"object": "chat.completion", "choices": [choice | {"finish_reason": "stop"}]}
    return JSONResponse(head | body | _usage(completion))


async def _events(
    head: dict[str, Any], first: str, pieces: asyncio.Queue[str | None], reply: asyncio.Task[Completion]
) -> AsyncIterator[str]:
    def event(body: dict[str, Any]) -> str:
        return f"data: {as_json(head | {'object': 'chat.completion.chunk'} | body)}\n\n"

    def delta(fields: dict[str, str], finish_reason: str | None = None) -> str:
        return event({"choices": [{"index": 0, "delta": fields, "finish_reason": finish_reason}]})

    yield delta({"role": "assistant", "content": first})
    while (piece := await pieces.get()) is not None:
        yield delta({"content": piece})
    try:
        completion = await reply
    except ModelError as error:
        yield event({"error": {"message": str(error)}})
        return
    yield delta({}, "stop")
    yield event({"choices": []} | _usage(completion))
    yield "data: [DONE]\n\n"


def _usage(completion: Completion) -> dict[str, Any]:
    read, written = completion.input_tokens, completion.output_tokens
    return {"usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}}


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": {"message": message}}, status)
