"""These run against the installed wheel: `make test-wheel` builds it, and gives it an environment of its own."""

import pytest


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder, which has a small package."""
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/__init__.py").write_text("")
    (tmp_path / "shop/rates.py").write_text("RATE = 2\n")
    (tmp_path / "shop/cart.py").write_text(
        "from .rates import RATE\n\n\n"
        "def rate():\n    print(RATE)\n\n\n"
        "def average(prices: list[float]) -> float:\n    return sum(prices) / len(prices)\n"
    )
    (tmp_path / "demo").mkdir()
    (tmp_path / "demo/setup.py").write_text("import os\nos.system('echo installed')\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path
