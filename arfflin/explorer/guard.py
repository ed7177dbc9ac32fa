"""What keeps other programs and other web pages away from the Explorer's server."""

import secrets
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD_BYTES = 1_000_000_000
TOO_LARGE = "an upload may have at most 1 GB; start a larger file with `arfflin explore FILE`"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'self'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Guard:
    """Passes a request or a socket to `app` only if it has the `token` and comes from our page.

    The token is the first part of every path. A cookie would go to all the ports of this machine.
    """

    app: ASGIApp
    port: int
    token: str

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        hosts = [f"{name}:{self.port}" for name in ("127.0.0.1", "localhost")]
        origins = [None, *(f"http://{host}" for host in hosts)]
        if headers.get("host") not in hosts or headers.get("origin") not in origins:
            return 403, "the Explorer answers only its own page"
        given = scope["path"].removeprefix("/").partition("/")[0]
        if not secrets.compare_digest(given.encode(), self.token.encode()):
            return 403, "open the whole address that `arfflin explore` printed"
        if (
            "transfer-encoding" in headers
            or int(headers.get("content-length", 0)) > MAX_UPLOAD_BYTES
        ):
            return 413, TOO_LARGE
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if (refusal := self._refusal(scope)) is None:
            await self.app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse(f"{refusal[1]}\n", refusal[0])(scope, receive, send)
