"""Small repairs to single modules."""

import sys
from collections.abc import Callable
from types import ModuleType

from .. import scheduler

_PADDED_HOURS = {"%k": "%_H", "%l": "%_I", "%-k": "%-H", "%-l": "%-I"}
_LOCALES = (None, "", "C", "POSIX", "C.UTF-8", "C.utf8")


def adapt_time(module: ModuleType) -> None:
    real: Callable[..., str] = module.strftime

    def directive(text: str, when: object) -> str:
        if text == "%P":
            return real("%p", when).lower()
        return real(_PADDED_HOURS.get(text, text), when) or text

    def strftime(pattern: str, /, *when: object) -> str:
        """This C library gives nothing at all for a directive that it lacks, where glibc has it or copies it."""
        if text := real(pattern, *when):
            return text
        import re

        moment = when[0] if when else module.localtime()
        return re.sub(r"%[-_0]?.?", lambda found: directive(found[0], moment), pattern)

    vars(module).update(sleep=scheduler.sleep, strftime=strftime, tzset=lambda: None, thread_time=module.process_time)


def adapt_random(module: ModuleType) -> None:
    module.seed(0)


def adapt_sysconfig(module: ModuleType) -> None:
    """Its data is filed under the platform's real name."""
    name = f"_sysconfigdata_{sys.abiflags}_wasi_{sys.implementation._multiarch}"
    vars(module).update(_get_sysconfigdata_name=lambda: name)


def adapt_locale(module: ModuleType) -> None:
    """The C library accepts any locale and ignores it, where Linux refuses one that is not installed."""
    real = module._setlocale

    def setlocale(category: int, name: str | None = None) -> object:
        # A name with `;` in it is the library's own description of a mixed setting, coming back.
        if name not in _LOCALES and ";" not in str(name):
            raise module.Error("unsupported locale setting")
        return real(category, name)

    vars(module).update(_setlocale=setlocale)


def adapt_hashlib(module: ModuleType) -> None:
    """PBKDF2 (RFC 8018) normally comes from OpenSSL."""

    def pbkdf2_hmac(hash_name: str, password: bytes, salt: bytes, iterations: int, dklen: int | None = None) -> bytes:
        import hmac

        if iterations < 1:
            raise ValueError("iteration value must be greater than 0.")
        keyed = hmac.new(password, digestmod=hash_name)
        length = dklen or keyed.digest_size
        key = b""
        while len(key) < length:
            block, message = 0, salt + (len(key) // keyed.digest_size + 1).to_bytes(4)
            for _ in range(iterations):
                mac = keyed.copy()
                mac.update(message)
                message = mac.digest()
                block ^= int.from_bytes(message)
            key += block.to_bytes(keyed.digest_size)
        return key[:length]

    vars(module).setdefault("pbkdf2_hmac", pbkdf2_hmac)
