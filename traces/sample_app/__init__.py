"""A small shop assistant, instrumented with opentelemetry-sdk."""
