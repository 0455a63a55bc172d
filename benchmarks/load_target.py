"""An OpenAI-style server that costs almost nothing, so that a benchmark measures the generator.

python benchmarks/load_target.py [--freeze]
"""

import asyncio
import json
import re
import sys
from contextlib import suppress
from time import monotonic

TOKENS = 20
FROZEN_S, CYCLE_S = 2, 10


def response(content_type: str, *parts: str) -> bytes:
    chunks = "".join(f"{len(part):x}\r\n{part}\r\n" for part in (*parts, ""))
    head = f"HTTP/1.1 200 OK\r\ncontent-type: {content_type}\r\ntransfer-encoding: chunked"
    return f"{head}\r\n\r\n{chunks}".encode()


USAGE = {"model": "fast", "usage": {"prompt_tokens": 10, "completion_tokens": TOKENS}}
EVENTS = [{"choices": [{"delta": {"content": "word "}}]}] * TOKENS + [{"choices": []} | USAGE]
STREAM = response(
    "text/event-stream", *(f"data: {json.dumps(event)}\n\n" for event in EVENTS), "data: [DONE]\n\n"
)
WHOLE = response(
    "application/json", json.dumps({"choices": [{"message": {"content": "word " * TOKENS}}]} | USAGE)
)


async def main(freezes: bool) -> None:
    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                length = re.search(rb"(?i)content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"))
                body = await reader.readexactly(int(length[1]) if length else 0)
                if freezes:
                    await asyncio.sleep(max(FROZEN_S - monotonic() % CYCLE_S, 0))
                writer.write(STREAM if b'"stream":true' in body else WHOLE)
        writer.close()

    server = await asyncio.start_server(serve, "127.0.0.1", 0, backlog=4096)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main("--freeze" in sys.argv))
