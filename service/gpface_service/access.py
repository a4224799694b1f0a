"""Who may call: the API key, and the origins that may open a stream."""

import base64
import hmac

from fastapi import WebSocket
from starlette.requests import HTTPConnection

from gpface_service.errors import RequestError
from gpface_service.settings import ServiceSettings


def check_key(connection: HTTPConnection, settings: ServiceSettings) -> None:
    if settings.api_key is None:
        return
    key = settings.api_key.get_secret_value().encode()
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and hmac.compare_digest(token.encode("latin-1").strip(), key):
        return
    # A browser cannot set a WebSocket's headers, and a key in the URL would end up in logs.
    as_protocol = b"bearer." + base64.urlsafe_b64encode(key).rstrip(b"=")
    offered = connection.scope.get("subprotocols", [])
    if not any(hmac.compare_digest(protocol.encode(), as_protocol) for protocol in offered):
        raise RequestError("unauthorized", "Send the API key as Authorization: Bearer KEY.")


def check_origin(socket: WebSocket, settings: ServiceSettings) -> None:
    """CORS does not cover WebSockets: without this, any web page could open one."""
    origin = socket.headers.get("origin")
    if origin is None or {origin, "*"} & set(settings.cors_origins):
        return
    if origin.partition("://")[2].lower() != socket.headers.get("host", "").lower():
        raise RequestError("forbidden_origin", "This origin is not in GPFACE_CORS_ORIGINS.")
