"""Drives `partex mcp` with the official client. Takes the binary and its PARTEX_HOME."""

import asyncio
import os
import sys
from pathlib import Path

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

FEE = "def other():\n    pass\n\ndef fee(kind):\n    return 2 if kind == 'card' else 0\n"
SPIN = {"code": "while True: pass"}


async def call(session, tool, fails=False, **arguments):
    reply = (await session.call_tool(tool, arguments)).model_dump(by_alias=True)
    assert reply["isError"] == fails, reply
    return reply["structuredContent"]


async def check_the_tools(session):
    assert [tool.name for tool in (await session.list_tools()).tools] == ["run", "exec", "diff", "replay"]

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


async def check_the_guards(session):
    assert (await call(session, "run", fails=True, code="x = ("))["error"]["kind"] == "syntax"
    assert (await call(session, "run", fails=True, path="a.py"))["error"]["kind"] == "bad_arguments"
    assert (await call(session, "run", code="pass", budget={"max_runs": 10**6}))["budget"]["max_runs"] == 200
    assert len((await call(session, "exec", code="print('a' * 100_000)"))["stdout"]) < 3000

    own = Path("own.py").resolve()
    own.write_text("print('read from the host')")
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


async def main(partex, home):
    flags = f"mcp --max-runs 200 --fuel {10**15} --timeout 3600 --max-seconds 3600"
    server = StdioServerParameters(command=partex, args=flags.split(), env={"PARTEX_HOME": home})
    async with asyncio.timeout(300), stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        for check in (check_the_tools, check_the_guards, check_cancellation):
            await check(session)


asyncio.run(main(*sys.argv[1:]))
