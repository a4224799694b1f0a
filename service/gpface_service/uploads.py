"""Reads pictures out of request bodies: in memory only, within limits of size and time."""

import asyncio
import base64
import binascii
import io
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing

from fastapi import Request
from pydantic import BaseModel, Field, ValidationError
from python_multipart.exceptions import FormParserError
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.types import Message

from gpface_service.errors import RequestError, client_gone, malformed, too_large
from gpface_service.settings import ServiceSettings

# Room for multipart headers or JSON punctuation around a picture of the largest size.
_ENVELOPE = 64 * 1024
# Base64 takes 4/3 of the bytes, and line breaks and escapes in JSON add a little to that.
_BASE64_GROWTH = 1.5
_FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")
# Parsed, millions of tiny values would take thirty times the memory of their text.
_MOST_JSON_VALUES = 1000
_JSON_WANTED = 'The JSON body must be {"image": "<base64 or data URI>"}.'


class JsonUpload(BaseModel):
    image: str = Field(description="Base64 or a data URI. Never a path or a URL.")


class _InMemoryParser(MultiPartParser):
    # Starlette spools uploads past this size to disk; 0 means never.
    spool_max_size = 0
    has_ended = False

    def on_end(self) -> None:
        self.has_ended = True


class Upload:
    def __init__(
        self, request: Request, settings: ServiceSettings, take_bytes: Callable[[int], None]
    ) -> None:
        self._request, self._settings, self._take_bytes = request, settings, take_bytes
        self._kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()

    async def picture(self) -> bytes:
        limit = self._settings.max_bytes
        if self._kind == "multipart/form-data":
            pictures = await self._files("file", limit + _ENVELOPE)
            if len(pictures) > 1:
                raise malformed("Send one file here, or several to /classify/batch.")
            return pictures[0]
        declared_json = self._kind == "application/json"
        if declared_json:
            limit = int(limit * _BASE64_GROWTH) + _ENVELOPE
        with io.BytesIO() as buffer:
            async for chunk in self._chunks(limit):
                buffer.write(chunk)
            body = buffer.getvalue()
        # Content decides, as curl and fetch often send the wrong type. No picture starts with "{".
        if body[:64].lstrip().startswith(b"{") or (declared_json and body[:64].isascii()):
            return _from_json(body)
        return body

    async def batch(self) -> list[bytes]:
        if self._kind != "multipart/form-data":
            raise malformed("Send multipart/form-data with a field named files for each picture.")
        return await self._files("files", self._settings.max_batch_bytes)

    async def _files(self, field: str, limit: int) -> list[bytes]:
        most = self._settings.max_batch_files
        try:
            async with aclosing(self._chunks(limit)) as chunks:
                parser = _InMemoryParser(self._request.headers, chunks, max_files=most)
                form = await parser.parse()
        except (MultiPartException, FormParserError) as error:
            if "Too many files" in str(error):
                raise RequestError("too_many_files", f"The limit is {most} files.") from None
            raise malformed("The multipart body is not well formed.") from None
        try:
            if not parser.has_ended:
                raise malformed("The multipart body ends before its closing boundary.")
            parts = form.getlist(field)
            files = [await _taken(part) for part in parts if isinstance(part, UploadFile)]
        finally:
            await form.close()
        if not files or len(files) < len(parts):
            raise malformed(f"Send each picture as a file, with a file name, in the field {field}.")
        return files

    async def _chunks(self, limit: int) -> AsyncGenerator[bytes]:
        if int(self._request.headers.get("content-length", 0)) > limit:
            raise too_large(limit)
        clock = asyncio.get_running_loop().time
        deadline, received = clock() + self._settings.upload_seconds, 0
        message: Message = {"more_body": True}
        while message.get("more_body"):
            try:
                async with asyncio.timeout_at(min(deadline, clock() + self._settings.idle_seconds)):
                    message = await self._request.receive()
            except TimeoutError:
                raise RequestError("upload_timeout", "The body arrived too slowly.") from None
            if message["type"] == "http.disconnect":
                raise client_gone()
            received += len(chunk := message.get("body", b""))
            if received > limit:
                raise too_large(limit)
            self._take_bytes(len(chunk))
            yield chunk


async def _taken(part: UploadFile) -> bytes:
    content = await part.read()
    await part.close()
    return content


def _from_json(body: bytes) -> bytes:
    if body.count(b",") > _MOST_JSON_VALUES:
        raise malformed(_JSON_WANTED)
    try:
        text = JsonUpload.model_validate_json(body).image.strip().encode()
    except ValidationError:
        raise malformed(_JSON_WANTED) from None
    if text[:5].lower() == b"data:":
        text = text.partition(b",")[2]
    text = text.translate(_FROM_URL_SAFE, b" \t\r\n")
    try:
        return base64.b64decode(text + b"=" * (-len(text) % 4), validate=True)
    except binascii.Error:
        raise malformed("image is not base64 or a data URI. Paths and URLs are not read.") from None
