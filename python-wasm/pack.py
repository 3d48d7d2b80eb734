"""Writes stdlib.tar and zoneinfo.tar. build.sh runs this with the build Python."""

import argparse
import importlib.util
import io
import marshal
import tarfile
from collections.abc import Iterator
from pathlib import Path

GUEST_LIB = "/usr/local/lib/python3.13"
GUEST_BUILD = "/build"
LEFT_OUT = {
    "__phello__",
    "ensurepip",
    "idlelib",
    "pydoc_data",
    "test",
    "tkinter",
    "turtle.py",
    "turtledemo",
    "venv",
}

type Member = tuple[str, bytes]


def bytecode(name: str, source: bytes) -> Member:
    """Compiles a module to an unchecked hash-based .pyc, which holds no timestamp."""
    code = compile(source, f"{GUEST_LIB}/{name}", "exec", dont_inherit=True, optimize=0)
    flags = (1).to_bytes(4, "little")
    header = importlib.util.MAGIC_NUMBER + flags + importlib.util.source_hash(source)
    return f"{name}c", header + marshal.dumps(code)


def stdlib(cpython: Path) -> Iterator[Member]:
    """Yields the standard library of a built CPython tree."""
    lib = cpython / "Lib"
    for path in sorted(lib.rglob("*.py")):
        name = path.relative_to(lib)
        if name.parts[0] not in LEFT_OUT:
            yield bytecode(name.as_posix(), path.read_bytes())

    [config] = cpython.glob("build/lib.*/_sysconfigdata_*.py")
    source = config.read_text(encoding="utf-8")
    for work in (cpython.resolve().parent, cpython.absolute().parent):
        source = source.replace(str(work), GUEST_BUILD)
    yield bytecode(config.name, source.encode())


def zones(zoneinfo: Path) -> Iterator[Member]:
    """Yields the time zone files, without the tables and package files around them."""
    for path in zoneinfo.rglob("*"):
        if path.is_file() and (data := path.read_bytes()).startswith(b"TZif"):
            yield path.relative_to(zoneinfo).as_posix(), data


def write_tar(path: Path, members: Iterator[Member]) -> None:
    """Writes regular files in name order. TarInfo's default time and owner are zero."""
    with tarfile.open(path, "w", format=tarfile.USTAR_FORMAT) as archive:
        for name, data in sorted(members):
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cpython", type=Path, help="the built CPython tree")
    parser.add_argument("zoneinfo", type=Path, help="the zoneinfo folder of the tzdata wheel")
    parser.add_argument("output", type=Path, help="the folder to write to")
    args = parser.parse_args()
    write_tar(args.output / "stdlib.tar", stdlib(args.cpython))
    write_tar(args.output / "zoneinfo.tar", zones(args.zoneinfo))


if __name__ == "__main__":
    main()
