"""Errors that reach the user. Each message names the cause and the next step, on one line."""


class MootError(Exception):
    """Something failed. `code` is a stable word for scripts."""

    exit_code = 1
    default_code = "failed"

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.code = code or self.default_code


class InputError(MootError):
    """The request or the settings are wrong."""

    exit_code = 2
    default_code = "bad-input"


class Stopped(MootError):
    """The run cannot go on now, and can be resumed."""

    exit_code = 3
    default_code = "stopped"
