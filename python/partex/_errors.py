class Error(Exception):
    """There is no result: partex failed, or ran out of time before it had anything to report."""

    def __init__(self, message: str, kind: str = "internal", id: str | None = None, line: int | None = None) -> None:  # noqa: A002
        super().__init__(message)
        self.kind = kind
        """The cause, as an error record names it: `syntax`, `missing`, `selection` and so on."""
        self.id = id
        """The file or the text at fault, if one is."""
        self.line = line


class InputError(Error, ValueError):
    """The code, a path or an option cannot be used."""
