"""Writes a file that the user supplied. An export's prefix starts with a copy of what is below."""


def _give(name: str, encoded: str) -> None:
    import base64
    import pathlib

    path = pathlib.Path(name)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(base64.b64decode(encoded))
