"""Changes to the standard library that make it behave here as it does on Linux, or fail in an ordinary way."""

import os
import sys
import time

from .. import imports
from . import concurrency, files, misc, network, pools, processes, screens


def install() -> None:
    # These are loaded before the harness is, and are never loaded again.
    files.adapt_os(os)
    processes.adapt_os(os)
    misc.adapt_time(time)
    concurrency.adapt_thread(sys.modules["_thread"])

    imports.adapters.update(
        {
            "PIL.Image": screens.adapt_image,
            "_signal": processes.adapt_signal,
            "_socket": network.adapt_socket,
            "asyncio.selector_events": concurrency.adapt_event_loop,
            "asyncio.unix_events": concurrency.adapt_unix_event_loop,
            "concurrent.futures.process": pools.adapt_process_executor,
            "concurrent.futures.thread": pools.adapt_thread_executor,
            "hashlib": misc.adapt_hashlib,
            "locale": misc.adapt_locale,
            "matplotlib.backend_bases": screens.adapt_backends,
            "matplotlib.figure": screens.adapt_figure,
            "multiprocessing": pools.adapt_multiprocessing,
            "multiprocessing.pool": pools.adapt_pool,
            "queue": concurrency.adapt_queue,
            "random": misc.adapt_random,
            "subprocess": processes.adapt_subprocess,
            "sysconfig": misc.adapt_sysconfig,
            "threading": concurrency.adapt_threading,
        }
    )
    for name, adapt in imports.adapters.items():
        if name in sys.modules:
            adapt(sys.modules[name])
