"""How the server says no."""

from starlette.responses import JSONResponse

_HEADERS = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "1"}}


class Refusal(Exception):
    """`cause` is a fixed word, for programs and for the page's translations."""

    def __init__(self, status: int, cause: str, detail: str) -> None:
        super().__init__(detail)
        self.status, self.cause, self.detail = status, cause, detail

    def response(self) -> JSONResponse:
        body = {"cause": self.cause, "detail": self.detail}
        return JSONResponse(body, self.status, _HEADERS.get(self.status))
