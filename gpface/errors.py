"""Errors that the caller can act on. Each has a stable `code`."""

from gpface_store.errors import GpfaceError as GpfaceError


class InvalidParameterError(GpfaceError, ValueError):
    code = "invalid_parameter"


class UnsupportedPictureError(GpfaceError):
    code = "unsupported_picture"


class DamagedPictureError(GpfaceError):
    code = "damaged_picture"


class TooManyPixelsError(GpfaceError):
    code = "too_many_pixels"


class TooCostlyError(GpfaceError):
    code = "too_costly"


class DecoderUnavailableError(GpfaceError):
    code = "decoder_unavailable"


class DetectorUnavailableError(GpfaceError):
    code = "detector_unavailable"


class BackboneUnavailableError(GpfaceError):
    code = "backbone_unavailable"


class TooManyFacesError(GpfaceError):
    code = "too_many_faces"


class UnreadableFileError(GpfaceError):
    code = "unreadable_file"


class UnwritableFileError(GpfaceError):
    code = "unwritable_file"


class WrongModelKindError(GpfaceError):
    code = "wrong_model_kind"
