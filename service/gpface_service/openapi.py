"""The parts of the OpenAPI description that FastAPI cannot infer, as we read requests ourselves."""

from typing import Any

from pydantic import BaseModel

from gpface.results import Problem
from gpface_service.errors import PROBLEM_JSON
from gpface_service.uploads import JsonUpload

_BINARY = {"type": "string", "format": "binary"}
_MEANINGS = {
    400: "The request is malformed",
    401: "The API key is missing or wrong",
    404: "There is no such model",
    408: "The body arrived too slowly",
    413: "Past a limit on bytes, pixels, files or faces",
    415: "Not a supported picture",
    422: "A damaged picture or an invalid parameter",
    503: "Overloaded; see Retry-After",
}


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    content = {PROBLEM_JSON: {"schema": Problem.model_json_schema()}}
    return {s: {"description": _MEANINGS[s], "content": content} for s in statuses or _MEANINGS}


def _form(field: str, schema: dict[str, Any]) -> dict[str, Any]:
    form = {"type": "object", "properties": {field: schema}, "required": [field]}
    return {"multipart/form-data": {"schema": form}}


def _operation(options: type[BaseModel], content: dict[str, Any]) -> dict[str, Any]:
    parameters = [
        {"name": name, "in": "query", "description": schema["description"], "schema": schema}
        for name, schema in options.model_json_schema()["properties"].items()
    ]
    return {"parameters": parameters, "requestBody": {"required": True, "content": content}}


def one_picture(options: type[BaseModel]) -> dict[str, Any]:
    raw = {"application/octet-stream": {"schema": _BINARY}}
    as_json = {"application/json": {"schema": JsonUpload.model_json_schema()}}
    return _operation(options, _form("file", _BINARY) | raw | as_json)


def many_pictures(options: type[BaseModel]) -> dict[str, Any]:
    return _operation(options, _form("files", {"type": "array", "items": _BINARY, "minItems": 1}))
