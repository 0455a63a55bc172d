"""Any LiteLLM model, in place of the scripted one. Its key comes from the environment."""

import json
import os
from typing import Any

from .chat import ChatMessage, Completion, ModelError, OnText, ToolRequest
from .tools import DEFINITIONS

_TIMEOUT_S = 60


class HostedModel:
    def __init__(self, name: str, api_base: str | None = None) -> None:
        # Otherwise importing LiteLLM downloads a price table and loads any .env file that it finds.
        os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
        os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
        import litellm

        litellm.suppress_debug_info = True
        self.name = name
        self.provider = name.partition("/")[0] if "/" in name else "litellm"
        self._api_base = api_base
        self._litellm = litellm

    async def complete(self, messages: list[ChatMessage], on_text: OnText) -> Completion:
        prompt = [_as_openai(message) for message in messages]
        try:
            stream = await self._litellm.acompletion(
                model=self.name,
                api_base=self._api_base,
                messages=prompt,
                tools=[{"type": "function", "function": tool} for tool in DEFINITIONS],
                stream=True,
                stream_options={"include_usage": True},
                timeout=_TIMEOUT_S,
                drop_params=True,
            )
            chunks = []
            async for chunk in stream:
                chunks.append(chunk)
                if chunk.choices and (text := chunk.choices[0].delta.content):
                    on_text(text)
            return _completion(self._litellm.stream_chunk_builder(chunks, messages=prompt))
        except Exception as error:
            raise ModelError(str(error)) from error


def _completion(response: Any) -> Completion:
    said = response.choices[0].message
    requests = [
        ToolRequest(call.id, call.function.name, dict(json.loads(call.function.arguments or "{}")))
        for call in said.tool_calls or ()
    ]
    message = ChatMessage("assistant", said.content or "", requests)
    return Completion(message, response.usage.prompt_tokens, response.usage.completion_tokens)


def _as_openai(message: ChatMessage) -> dict[str, Any]:
    calls = [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
        }
        for call in message.requests
    ]
    optional = {"tool_calls": calls, "tool_call_id": message.answers_request}
    return {"role": message.role, "content": message.text} | {
        key: value for key, value in optional.items() if value
    }
