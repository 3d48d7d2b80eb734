import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import partex
import pytest
from partex._process import SERVER

FOR_EVER = {"code": "while True: pass", "fuel": 10**15, "timeout": 3600}


def warm_process():
    assert partex.exec("print(1)").stdout == "1\n"
    return SERVER._process


def square(number):
    return int(partex.exec(f"print({number} ** 2)").stdout)


def test_calls_share_one_process_even_after_an_error():
    first = warm_process()
    with pytest.raises(partex.InputError):
        partex.run("")
    assert warm_process() is first


def test_an_interrupt_ends_the_work_and_the_next_call_is_answered():
    process = warm_process()
    threading.Timer(0.3, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        partex.exec(**FOR_EVER)
    assert process.poll() is not None
    assert square(3) == 9


def test_a_crash_of_native_code_is_an_exception():
    threading.Timer(0.3, warm_process().send_signal, [signal.SIGABRT]).start()
    with pytest.raises(partex.Error, match=r"ended during the call \(Aborted"):
        partex.exec(**FOR_EVER)
    assert square(3) == 9


def test_one_that_died_between_calls_is_replaced():
    process = warm_process()
    process.kill()
    process.wait()
    assert square(3) == 9


def test_threads_and_forks_get_their_own_answers():
    process = warm_process()
    with multiprocessing.get_context("fork").Pool(2) as forks:
        assert forks.map(square, range(4)) == [0, 1, 4, 9]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(square, range(4))) == [0, 1, 4, 9]
    assert warm_process() is process


def test_it_does_not_outlive_a_caller_that_is_killed():
    script = f"import partex; partex.exec('1'); print(partex._process.SERVER._process.pid); partex.exec(**{FOR_EVER})"
    with subprocess.Popen([sys.executable, "-uc", script], stdout=subprocess.PIPE) as caller:
        pid = int(caller.stdout.readline())
        time.sleep(0.3)
        caller.kill()
    for _ in range(600):
        # One that has ended and is not yet reaped has no program.
        if not Path(f"/proc/{pid}/exe").exists():
            return
        time.sleep(0.1)
    os.kill(pid, signal.SIGKILL)
    pytest.fail("it is still at work")
