"""The parts of the OpenAPI description that FastAPI cannot infer, as we read requests ourselves."""

from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from gpface.results import FrameFailure, FrameResult, Problem
from gpface_service.problems import PROBLEM_JSON
from gpface_service.uploads import JsonUpload

TEXT: dict[int | str, dict[str, Any]] = {
    200: {"content": {"text/plain": {"schema": {"type": "string"}}}}
}
_REFERENCE = "#/components/schemas/{model}"
# No route's signature names these; OpenAPI cannot describe the stream that sends the last two.
_OTHER_MODELS = (Problem, JsonUpload, FrameResult, FrameFailure)
_BINARY = {"type": "string", "format": "binary"}
# Client generators know the general type, and not the picture's.
JPEG: dict[int | str, dict[str, Any]] = {
    200: {
        "content": {
            kind: {"schema": _BINARY} for kind in ("image/jpeg", "application/octet-stream")
        }
    }
}
_MEANINGS = {
    400: "The request is malformed",
    401: "The API key is missing or wrong",
    404: "There is no such model",
    408: "The body arrived too slowly",
    413: "Past a limit on bytes, pixels, files, faces or the cost of decoding",
    415: "Not a supported picture",
    422: "A damaged picture or an invalid parameter",
    500: "A fault of the service",
    503: "Overloaded; see Retry-After",
}


def add_other_models(app: FastAPI) -> None:
    models = [(model, "serialization") for model in _OTHER_MODELS]
    _, others = models_json_schema(models, ref_template=_REFERENCE)  # type: ignore[arg-type]
    inferred = app.openapi

    def complete() -> dict[str, Any]:
        components = (description := inferred())["components"]
        components["schemas"] = others["$defs"] | components["schemas"]
        return description

    app.openapi = complete  # type: ignore[method-assign]


def _named(model: type[BaseModel]) -> dict[str, str]:
    return {"$ref": _REFERENCE.format(model=model.__name__)}


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    content = {PROBLEM_JSON: {"schema": _named(Problem)}}
    return {s: {"description": _MEANINGS[s], "content": content} for s in statuses or _MEANINGS}


def _form(field: str, schema: dict[str, Any]) -> dict[str, Any]:
    form = {"type": "object", "properties": {field: schema}, "required": [field]}
    return {"multipart/form-data": {"schema": form}}


def _operation(options: type[BaseModel] | None, content: dict[str, Any]) -> dict[str, Any]:
    fields = options.model_json_schema()["properties"] if options else {}
    parameters = [
        {"name": name, "in": "query", "description": schema["description"], "schema": schema}
        for name, schema in fields.items()
    ]
    return {"parameters": parameters, "requestBody": {"required": True, "content": content}}


def one_picture(options: type[BaseModel] | None = None) -> dict[str, Any]:
    raw = {"application/octet-stream": {"schema": _BINARY}}
    as_json = {"application/json": {"schema": _named(JsonUpload)}}
    return _operation(options, _form("file", _BINARY) | raw | as_json)


def many_pictures(options: type[BaseModel]) -> dict[str, Any]:
    return _operation(options, _form("files", {"type": "array", "items": _BINARY, "minItems": 1}))
