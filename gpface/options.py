"""What a caller may ask about one picture, in Python or over HTTP."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gpface import limits
from gpface.errors import InvalidParameterError


class SearchOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    max_faces: int | None = Field(default=None, ge=1, description="Keep only the largest faces.")
    min_face: int | None = Field(
        default=None,
        ge=limits.MIN_FACE,
        le=limits.MAX_SIDE,
        description="The narrowest face to look for, in pixels. By default it follows the area.",
    )

    @classmethod
    def checked(cls, given: dict[str, Any]) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            faults = (
                f"{str(fault['loc'][0])[:40]}: Unknown; use {', '.join(cls.model_fields)}"
                if fault["type"] == "extra_forbidden"
                else f"{fault['loc'][0]}: {fault['msg']}"
                for fault in error.errors()[:5]
            )
            raise InvalidParameterError("; ".join(faults)) from None


class ClassifyOptions(SearchOptions):
    min_probability: float = Field(
        default=limits.MIN_PROBABILITY, ge=0, le=1, description="Below this, a face is uncertain."
    )
