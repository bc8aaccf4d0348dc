"""How the server says no."""


class Refusal(Exception):
    """`cause` is a fixed word, for programs and for the page's translations."""

    def __init__(self, status: int, cause: str, detail: str) -> None:
        super().__init__(detail)
        self.status, self.cause, self.detail = status, cause, detail

    def body(self) -> dict[str, str]:
        return {"cause": self.cause, "detail": self.detail}
