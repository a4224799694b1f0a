"""One camera stream: frames in, results out, always for the newest frame."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from fastapi import WebSocket, WebSocketDisconnect

from gpface.decoding import EncodedPicture
from gpface.errors import GpfaceError
from gpface.model import Model
from gpface.results import FrameFailure, FrameResult, Problem
from gpface.stopwatch import Stopwatch
from gpface.video.track import PATIENCE
from gpface.video.watcher import Watcher
from gpface_service.engine import Engine
from gpface_service.errors import malformed
from gpface_service.problems import problem_of
from gpface_service.questions import StreamQuery


class _Frame(NamedTuple):
    number: int
    time: float
    content: bytes | Problem

    @property
    def size(self) -> int:
        return len(self.content) if isinstance(self.content, bytes) else 0


class Stream:
    def __init__(self, socket: WebSocket, engine: Engine, options: StreamQuery) -> None:
        self._socket, self._engine, self._options = socket, engine, options
        self._watcher, self._opened_at = Watcher(engine.pipeline, options), time.monotonic()
        self._newest: asyncio.Queue[_Frame] = asyncio.Queue(maxsize=1)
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
            take_bytes(-self._newest.get_nowait().size)
        try:
            if (frame := message.get("bytes")) is None:
                raise malformed("Send each frame as a binary message.")
            take_bytes(len(frame))
        except GpfaceError as error:
            frame = problem_of(error)
        self._newest.put_nowait(_Frame(next(self._numbers), self._now(), frame))
        return True

    async def _answer_frames(self, take_bytes: Callable[[int], None]) -> None:
        while True:
            frame = await self._next_frame()
            answer = await self._answer(frame)
            take_bytes(-frame.size)
            del frame
            # Starlette and uvicorn raise RuntimeError for a send just after the close.
            with suppress(WebSocketDisconnect, RuntimeError):
                await self._socket.send_text(answer.model_dump_json())

    async def _next_frame(self) -> _Frame:
        """A stream that falls silent forgets its faces too."""
        forgetting = asyncio.get_running_loop().call_later(PATIENCE, self._watcher.end_visits)
        try:
            if self._options.paced:
                await self._asked.acquire()
            return await self._newest.get()
        finally:
            forgetting.cancel()

    async def _answer(self, frame: _Frame) -> FrameResult | FrameFailure:
        def see(picture: EncodedPicture, stopwatch: Stopwatch) -> FrameResult:
            classifiers = [model.expecting(Model) for model in models]
            return self._watcher.see(classifiers, picture, frame.number, frame.time, stopwatch)

        self._watcher.wait_until(frame.time)
        if isinstance(frame.content, Problem):
            return FrameFailure(frame=frame.number, error=frame.content)
        try:
            models = await self._engine.admit(self._options)
            return await self._engine.work_on(frame.content, see)
        except GpfaceError as error:
            return FrameFailure(frame=frame.number, error=problem_of(error))

    def _now(self) -> float:
        return time.monotonic() - self._opened_at
