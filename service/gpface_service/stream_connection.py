"""uvicorn's WebSocket protocol, with bounds on what it holds before the application sees it."""

import asyncio
import logging
from collections.abc import Callable

from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import Frame

from gpface_service.capacity import SMALL_BYTES

logger = logging.getLogger(__name__)

# What keeping one fragment of a message costs, however short it is.
_FRAGMENT_BYTES = 128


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
