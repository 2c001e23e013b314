"""Refusals, and the one shape in which clients see every error."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from mira.core.errors import ConfigError, InputError, MiraError, RunInUse, StorageError

MAX_DETAIL_CHARACTERS = 1000

# A ConfigError is the operator's to mend, since a client can name only parts that were checked at the start.
_STATUSES = ((RunInUse, 409), (ConfigError, 503), (InputError, 422), (StorageError, 507), (MiraError, 503))
_PLAINER = {
    r"^\w+ (?=should )": "",
    r", unable to parse .*| after validation|, got a number with .*": "",
    "greater than or equal to": "at least",
    "less than or equal to": "at most",
    "a valid integer": "a whole number",
    "a valid number": "a number",
    "a valid string": "text",
    "a valid boolean": "true or false",
    "a valid dictionary.*": "a JSON object",
    "match pattern .*": "be the id of an upload",
}


class HttpError(MiraError):
    """An answer with a status of its own."""

    def __init__(self, status: int, detail: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(detail)
        self.status = status
        self.headers = headers

    def response(self) -> JSONResponse:
        detail = str(self)[:MAX_DETAIL_CHARACTERS].encode(errors="replace").decode()
        return JSONResponse({"detail": detail}, self.status, self.headers)


def answer_errors(app: FastAPI, runs: Path) -> None:
    @app.exception_handler(MiraError)
    async def expected(_: Request, error: MiraError) -> JSONResponse:
        if isinstance(error, HttpError):
            return error.response()
        status = next(status for kind, status in _STATUSES if isinstance(error, kind))
        return HttpError(status, str(error).replace(f"{runs}/", "")).response()

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        return HttpError(422, " ".join(map(_in_words, error.errors()[:3]))).response()

    @app.exception_handler(Exception)
    async def unexpected(_: Request, __: Exception) -> JSONResponse:
        return HttpError(500, "The service failed. Its log has the cause.").response()


def _in_words(finding: Mapping[str, Any]) -> str:
    """One of pydantic's findings, as a sentence about the field: `"seed" should be at least 0.`"""
    place = finding["loc"][1:] or finding["loc"]
    name = '"' + " ".join(str(part + 1 if isinstance(part, int) else part) for part in place) + '"'
    if finding["type"] == "missing":
        return f"{name} is missing."
    if finding["type"] == "extra_forbidden":
        return f"There is no field called {name}."
    message = finding["msg"].removeprefix("Value error, ")
    for jargon, plain in _PLAINER.items():
        message = re.sub(jargon, plain, message)
    if message.startswith("should "):
        return f"{name} {message}."
    return f"Cannot use {name if len(finding['loc']) > 1 else 'these settings'}: {message}."
