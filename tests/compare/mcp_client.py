"""Drives `partex mcp` with the official client. Takes the binary and its PARTEX_HOME."""

import asyncio
import os
import sys
from pathlib import Path

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

FEE = "def other():\n    pass\n\ndef fee(kind):\n    return 2 if kind == 'card' else 0\n"
MEAN = "def mean(marks: list[float]) -> float:\n    return sum(marks) / len(marks)\n"
SPIN = {"code": "while True: pass"}


async def call(session, tool, fails=False, **arguments):
    reply = (await session.call_tool(tool, arguments)).model_dump(by_alias=True)
    assert reply["isError"] == fails, reply
    return reply["structuredContent"]


async def check_the_tools(session):
    names = [tool.name for tool in (await session.list_tools()).tools]
    assert names == ["run", "exec", "diff", "replay", "check", "tests", "inspect"]

    run = await call(session, "run", code=FEE, name="fee", given="kind = 'card'")
    assert (run["statements"], run["cumulative"]) == (2, 1.0) and run["cost"]["runs"] > 0, run
    assert (await call(session, "run", code="a = 1\nprint(b)\n", lines="2-2"))["statements"] == 1
    assert (await call(session, "exec", code="print(6 * 7)"))["stdout"] == "42\n"

    edited = FEE.replace("2 if", "3 if")
    assert (await call(session, "diff", old=FEE, new=edited, name="fee"))["verdict"] == "different"
    assert (await call(session, "replay", result_id=run["result_id"]))["passed"]
    assert not (await call(session, "replay", result_id=run["result_id"], code=edited, name="fee"))["passed"]
    whole = await call(session, "run", code=FEE, full=True)
    assert (await call(session, "replay", result=whole, code=FEE))["passed"]


async def check_the_tools_for_modules(session):
    [finding] = (await call(session, "check", code=MEAN))["findings"]
    assert (finding["type"], finding["call"]) == ("ZeroDivisionError", "mean([])")

    tests = await call(session, "tests", code=MEAN, module="shop.stats")
    assert tests["file"] == "test_shop_stats.py" and "from shop.stats import mean" in tests["text"], tests
    assert (await call(session, "tests", fails=True, code=MEAN, module="json"))["error"]["kind"] == "bad_arguments"

    noise = "".join(f"os.getenv('A{number}')\n" for number in range(30))
    inspection = await call(session, "inspect", files={"setup.py": f"import os\n{noise}os.system('echo hi')"})
    assert (inspection["effects"][0]["target"], inspection["effects"][0]["when"]) == ("echo hi", "install")
    assert "outside" in (await call(session, "inspect", fails=True, files={"../a.py": "pass"}))["error"]["message"]


async def check_the_project(session):
    program = {"code": "import shop.stats; print(shop.stats.__doc__)"}
    assert (await call(session, "exec", **program))["stdout"] == "None\n"
    assert (await call(session, "check", path="shop"))["findings"][0]["id"] == "project/shop/stats.py::mean"

    Path("project/shop/stats.py").write_text(f"'Edited'\n{MEAN.replace('len(marks)', '(len(marks) or 1)')}")
    assert (await call(session, "exec", **program))["stdout"] == "Edited\n"
    assert "findings" not in await call(session, "check", path="shop/stats.py::mean")
    assert "from shop.stats import mean" in (await call(session, "tests", path="shop/stats.py"))["text"]
    unsaved = "from .stats import mean\ndef best(marks: list[float]):\n    return mean(marks) > 1\n"
    assert "from shop.best import best" in (await call(session, "tests", code=unsaved, module="shop.best"))["text"]
    assert (await call(session, "inspect", path="shop"))["statements"] == 2
    assert (await call(session, "run", code="pass", full=True))["made_with"]["seed"] == 0

    Path("secret.py").write_text(MEAN.replace("mean", "from_the_host"))
    Path("project/shop/link.py").symlink_to(Path("secret.py").resolve())
    for tool in ("check", "tests", "inspect"):
        for path in ("../secret.py", str(Path("secret.py").resolve()), "shop/link.py"):
            assert "in the server's project" in (await call(session, tool, fails=True, path=path))["error"]["message"]
    assert "from_the_host" not in str(await call(session, "check", path="shop"))


async def check_the_guards(session):
    assert (await call(session, "run", fails=True, code="x = ("))["error"]["kind"] == "syntax"
    assert (await call(session, "run", fails=True, path="a.py"))["error"]["kind"] == "bad_arguments"
    assert (await call(session, "run", code="pass", budget={"max_runs": 10**6}))["budget"]["max_runs"] == 200
    assert len((await call(session, "exec", code="print('a' * 100_000)"))["stdout"]) < 3000

    own = Path("own.py").resolve()
    own.write_text("print('read from the host')")
    assert "--project" in (await call(session, "check", fails=True, path=own.name))["error"]["message"]
    assert "from the host" not in str(await call(session, "run", code=own.name))
    assert (await call(session, "exec", code=f"open({str(own)!r})"))["outcome"]["type"] == "FileNotFoundError"


async def check_cancellation(session):
    reply = await call(session, "exec", **SPIN, budget={"seconds": 0.2})
    assert reply["cut_short"] and reply["outcome"]["kind"] == "timed_out", reply

    # These would keep every worker for an hour.
    spinning = [asyncio.create_task(call(session, "exec", **SPIN)) for _ in range(os.cpu_count())]
    await asyncio.sleep(0.5)
    for task in spinning:
        task.cancel()
    await asyncio.gather(*spinning, return_exceptions=True)
    assert (await call(session, "exec", code="print(1)"))["stdout"] == "1\n"


async def serve(partex, home, flags, *checks):
    server = StdioServerParameters(command=partex, args=["mcp", *flags.split()], env={"PARTEX_HOME": home})
    async with asyncio.timeout(300), stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        for check in checks:
            await check(session)


async def main(partex, home):
    flags = f"--max-runs 200 --fuel {10**15} --timeout 3600 --max-seconds 3600"
    await serve(partex, home, flags, check_the_tools, check_the_tools_for_modules, check_the_guards, check_cancellation)

    Path("project/shop").mkdir(parents=True)
    Path("project/shop/__init__.py").touch()
    Path("project/shop/stats.py").write_text(MEAN)
    for folder in (".", "project"):
        Path(folder, "pyproject.toml").write_text("[tool.partex]\nseed = 5\n")
    await serve(partex, home, "--project project", check_the_project)


asyncio.run(main(*sys.argv[1:]))
