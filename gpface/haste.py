"""Lets a thread that serves quick requests refuse slow work, so that another takes it over."""

import threading

_thread = threading.local()


class SlowWorkError(Exception):
    pass


def refuse_slow_work_on_this_thread() -> None:
    _thread.is_in_haste = True


def begin_slow_work() -> None:
    if getattr(_thread, "is_in_haste", False):
        raise SlowWorkError
