"""Sets up OpenTelemetry, and writes messages as the GenAI semantic conventions ask."""

import json
from collections.abc import Iterable
from typing import Any

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.sampling import ALWAYS_ON

from .chat import ChatMessage

SHOP = "shop-assistant"


def tracer_provider(otlp_endpoint: str | None, version: int, service: str = SHOP) -> TracerProvider:
    resource = Resource.create(
        {
            "service.name": service,
            "service.version": f"v{version}",
            "deployment.environment.name": "production",
        }
    )
    provider = TracerProvider(ALWAYS_ON, resource, shutdown_on_exit=False)
    if otlp_endpoint:
        exporter = OTLPSpanExporter(f"{otlp_endpoint.rstrip('/').removesuffix('/v1/traces')}/v1/traces")
        provider.add_span_processor(
            BatchSpanProcessor(exporter, max_queue_size=50_000, schedule_delay_millis=200)
        )
    return provider


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def messages_json(messages: Iterable[ChatMessage]) -> str:
    return as_json([{"role": message.role, "parts": _parts(message)} for message in messages])


def _parts(message: ChatMessage) -> list[dict[str, Any]]:
    if message.answers_request:
        return [{"type": "tool_call_response", "id": message.answers_request, "response": message.text}]
    calls = [
        {"type": "tool_call", "id": request.id, "name": request.name, "arguments": request.arguments}
        for request in message.requests
    ]
    return [{"type": "text", "content": message.text}, *calls] if message.text else calls
