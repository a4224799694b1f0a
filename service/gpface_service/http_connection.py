"""uvicorn's HTTP protocol, with bounds on what it holds before the application sees it."""

import asyncio
from collections.abc import Callable

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_MOST_HEAD_BYTES, _MOST_PIPELINED = 2**16, 32


class _Parser(HttpRequestParser):
    """Stops at any request to upgrade, and hands `on_stop` what follows the head."""

    on_stop: Callable[[HttpParserUpgrade, bytes], None]

    def feed_data(self, data: bytes) -> None:  # type: ignore[override]
        try:
            super().feed_data(data)
        except HttpParserUpgrade as stop:
            self.on_stop(stop, data[stop.args[0] :])


class HttpConnection(HttpToolsProtocol):
    """Closes when a request's head is late or long, and reads a body that offers HTTP/2."""

    _late: asyncio.TimerHandle | None = None
    # Since the last piece of a body, or the end of a request.
    _head_bytes = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._renew_parser()
        self._expect_head()

    def data_received(self, data: bytes | memoryview) -> None:
        before = self.cycle
        self._head_bytes += len(data)
        super().data_received(data)
        # A connection that has become a WebSocket is no longer listed.
        if self.cycle is not before or self not in self.connections:
            self._stop_expecting()
        elif self._head_bytes > _MOST_HEAD_BYTES:
            self.send_400_response("The request's head is too long.")
        elif before is None or before.response_complete:
            self._expect_head()

    def on_headers_complete(self) -> None:
        if len(self.pipeline) > _MOST_PIPELINED or self.parser.get_method() == b"CONNECT":
            raise HttpParserError
        if not self.parser.should_upgrade() or self._should_upgrade():
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        if not self.parser.should_upgrade():
            super().on_message_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_expecting()
        super().connection_lost(exc)

    def _renew_parser(self) -> None:
        self.parser = parser = _Parser(self)
        parser.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn does
        parser.on_stop = self._decline_unless_websocket

    def _decline_unless_websocket(self, stop: HttpParserUpgrade, rest: bytes) -> None:
        """Java's client offers HTTP/2 with every request, so that is parsed again without it."""
        if self._should_upgrade():
            raise stop
        method, version = self.parser.get_method(), self.parser.get_http_version().encode()
        lines = [b"%b %b HTTP/%b" % (method, self.url, version)]
        lines += [b"%b: %b" % header for header in self.headers if header[0] != b"upgrade"]
        self._renew_parser()
        self.parser.feed_data(b"\r\n".join([*lines, b"", rest]))

    def _expect_head(self) -> None:
        seconds = self.app_state["settings"].idle_seconds
        self._late = self._late or self.loop.call_later(seconds, self.transport.close)

    def _stop_expecting(self) -> None:
        if self._late:
            self._late.cancel()
            self._late = None
