"""The service's own refusals. They know nothing of HTTP; `problems` gives each its status."""

from gpface.errors import GpfaceError


class RequestError(GpfaceError):
    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code


def overloaded() -> RequestError:
    return RequestError("overloaded", "The service is busy. Try again shortly.")


def too_large(limit: int) -> RequestError:
    return RequestError(
        "body_too_large", f"The upload is over the limit of {limit / 2**20:.3g} MB."
    )


def malformed(detail: str) -> RequestError:
    return RequestError("malformed_request", detail)


def client_gone() -> RequestError:
    return RequestError("client_gone", "The client closed the connection.")
