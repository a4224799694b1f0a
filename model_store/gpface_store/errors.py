"""What can go wrong with a stored model."""


class GpfaceError(Exception):
    """An error that the caller can act on, with a stable `code`.

    It is defined in the lowest package so that every package's errors are one family.
    """

    code = "error"


class UnknownModelError(GpfaceError):
    code = "unknown_model"


class UnreadableModelError(GpfaceError):
    code = "unreadable_model"


class ModelNameError(GpfaceError):
    code = "bad_model_name"


class ModelInUseError(GpfaceError):
    code = "model_in_use"
