"""uvicorn's protocols, with bounds on what a connection holds before the application sees it."""

import asyncio
import logging
import sys
from collections.abc import Callable

from httptools import HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import Frame

from gpface_service.capacity import SMALL_BYTES

logger = logging.getLogger(__name__)

# What keeping one fragment of a message costs, however short it is.
_FRAGMENT_BYTES = 128
_MOST_HEAD_BYTES, _MOST_PIPELINED = 2**16, 32


class HttpConnection(HttpToolsProtocol):
    """Closes when a request's head is late or long, and reads a body that offers HTTP/2."""

    _late: asyncio.TimerHandle | None = None
    _newest = b""
    # Since the last piece of a body, or the end of a request.
    _head_bytes = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._expect_head()

    def data_received(self, data: bytes) -> None:
        before, self._newest = self.cycle, data
        self._head_bytes += len(data)
        super().data_received(data)
        self._newest = b""
        # A connection that has become a WebSocket is no longer listed.
        if self.cycle is not before or self not in self.connections:
            self._stop_expecting()
        elif self._head_bytes > _MOST_HEAD_BYTES:
            self.send_400_response("The request's head is too long.")
        elif before is None or before.response_complete:
            self._expect_head()

    def on_headers_complete(self) -> None:
        if len(self.pipeline) > _MOST_PIPELINED:
            raise ValueError("The parser turns this into a 400")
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

    def _expect_head(self) -> None:
        seconds = self.app_state["settings"].idle_seconds
        self._late = self._late or self.loop.call_later(seconds, self.transport.close)

    def _stop_expecting(self) -> None:
        if self._late:
            self._late.cancel()
            self._late = None

    def _unsupported_upgrade_warning(self) -> None:
        """Java's client offers HTTP/2 with every request, and the parser stops at the offer.

        So the request is parsed again without it.
        """
        stop, method = sys.exception(), self.parser.get_method()
        if stop is None or method == b"CONNECT":
            return self.send_400_response("This is not a proxy.")
        lines = [b"%b %b HTTP/%b" % (method, self.url, self.parser.get_http_version().encode())]
        lines += [b"%b: %b" % header for header in self.headers if header[0] != b"upgrade"]
        self.parser = HttpRequestParser(self)
        self.data_received(b"\r\n".join([*lines, b"", self._newest[stop.args[0] :]]))


class StreamConnection(WebSocketsSansIOProtocol):
    """A frame is outside the budget of bytes until it is whole, so large ones arrive in turns."""

    _arriving = 0
    _turn: asyncio.Task[None] | None = None

    def data_received(self, data: bytes) -> None:
        self._arriving += len(data)
        super().data_received(data)
        if self._arriving > self.config.ws_max_size + SMALL_BYTES:
            self.transport.abort()
        elif self._arriving > SMALL_BYTES and self._turn is None:
            self.transport.pause_reading()
            self._turn = self.loop.create_task(self._take_turn())

    def connection_lost(self, exc: Exception | None) -> None:
        self._end_turn()
        super().connection_lost(exc)
        # The parser is in a cycle of references, and would keep half a frame until it is collected.
        self.frames.clear()
        self.conn.reader.discard()

    def handle_bytes(self, event: Frame) -> None:
        _hand_over(super().handle_bytes, event)

    def handle_text(self, event: Frame) -> None:
        _hand_over(super().handle_text, event)

    def handle_cont(self, event: Frame) -> None:
        self._arriving += _FRAGMENT_BYTES
        _hand_over(super().handle_cont, event)

    def send_receive_event_to_app(self) -> None:
        self._end_turn()
        super().send_receive_event_to_app()

    async def _take_turn(self) -> None:
        turns: asyncio.Semaphore = self.app_state["frame_turns"]
        # The answer to a ping cannot be read while we wait.
        self.stop_keepalive()
        async with turns:
            self.start_keepalive()
            self.transport.resume_reading()
            # A slow sender is cut off only when it could be in another's way.
            while True:
                before = self._arriving
                await asyncio.sleep(self.app_state["settings"].idle_seconds)
                if self._arriving - before < SMALL_BYTES and turns.locked():
                    logger.warning("Closing a stream whose frame arrives too slowly")
                    return self.transport.abort()

    def _end_turn(self) -> None:
        if self._turn:
            self._turn.cancel()
        self._arriving, self._turn = 0, None


def _hand_over(handle: Callable[[Frame], None], frame: Frame) -> None:
    handle(frame)
    # The parser keeps its last frame until the next one comes.
    frame.data = b""
