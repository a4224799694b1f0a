"""What can go wrong with a stored model."""

from gpface.errors import GpfaceError


class UnknownModelError(GpfaceError):
    code = "unknown_model"


class UnreadableModelError(GpfaceError):
    code = "unreadable_model"


class ModelNameError(GpfaceError):
    code = "bad_model_name"
