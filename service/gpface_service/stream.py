"""One camera stream: frames in, results out, always for the newest frame."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count

from fastapi import WebSocket, WebSocketDisconnect

from gpface.errors import GpfaceError
from gpface.results import FrameFailure, FrameResult, Problem
from gpface_service.engine import Engine
from gpface_service.errors import malformed
from gpface_service.problems import problem_of
from gpface_service.questions import StreamQuery
from gpface_service.tracking import Tracker


class Stream:
    def __init__(self, socket: WebSocket, engine: Engine, options: StreamQuery) -> None:
        self._socket, self._engine, self._options = socket, engine, options
        self._tracker = Tracker()
        self._newest: asyncio.Queue[tuple[int, bytes | Problem]] = asyncio.Queue(maxsize=1)
        self._asked = asyncio.Semaphore(0)
        self._numbers = count()

    async def serve(self) -> None:
        with self._engine.buffers.account() as take_bytes:
            async with asyncio.TaskGroup() as tasks:
                answering = tasks.create_task(self._answer_frames(take_bytes))
                while await self._receive(take_bytes):
                    pass
                answering.cancel()

    async def _receive(self, take_bytes: Callable[[int], None]) -> bool:
        """One message a call, so that no variable holds a frame while the stream is idle."""
        message = await self._socket.receive()
        if message["type"] != "websocket.receive":
            return False
        if message.get("text") == "next":
            self._asked.release()
            return True
        if self._newest.full():
            take_bytes(-_size(self._newest.get_nowait()[1]))
        try:
            if (frame := message.get("bytes")) is None:
                raise malformed("Send each frame as a binary message.")
            take_bytes(len(frame))
        except GpfaceError as error:
            frame = problem_of(error)
        self._newest.put_nowait((next(self._numbers), frame))
        return True

    async def _answer_frames(self, take_bytes: Callable[[int], None]) -> None:
        while True:
            if self._options.paced:
                await self._asked.acquire()
            number, frame = await self._newest.get()
            answer = await self._answer(number, frame)
            take_bytes(-_size(frame))
            del frame
            # Starlette and uvicorn raise RuntimeError for a send just after the close.
            with suppress(WebSocketDisconnect, RuntimeError):
                await self._socket.send_text(answer.model_dump_json())

    async def _answer(self, number: int, frame: bytes | Problem) -> FrameResult | FrameFailure:
        if isinstance(frame, Problem):
            return FrameFailure(frame=number, error=frame)
        try:
            models = await self._engine.admit(self._options)
            result = await self._engine.answer(self._options, models, frame)
        except GpfaceError as error:
            return FrameFailure(frame=number, error=problem_of(error))
        threshold = self._options.min_probability
        faces = self._tracker.update(result.faces, threshold, time.monotonic())
        return FrameResult.model_validate(dict(result, frame=number, faces=faces))


def _size(frame: bytes | Problem) -> int:
    return len(frame) if isinstance(frame, bytes) else 0
