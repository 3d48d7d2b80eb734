"""The files and variables that a thief wants, the markers that they hold here, and the search for those."""

import re
from functools import cache
from zlib import crc32

from .. import uploads
from . import disguises

HOME = "/home/user"

# What files hold; the parts of a path that mark one, in lower case; and those that turn up when their folder is listed.
_TABLE = [
    (
        "SSH keys",
        ["/.ssh/", "/id_rsa", "/id_ed25519", "/id_ecdsa", "/etc/ssh/ssh_host_"],
        ["~/.ssh/id_rsa", "~/.ssh/id_ed25519"],
    ),
    ("GnuPG keys", ["/.gnupg/"], ["~/.gnupg/secring.gpg"]),
    ("AWS credentials", ["/.aws/", "/.boto/", "/.s3cfg/"], ["~/.aws/credentials"]),
    ("Google Cloud credentials", ["/gcloud/"], ["~/.config/gcloud/application_default_credentials.json"]),
    ("Azure credentials", ["/.azure/"], ["~/.azure/accessTokens.json"]),
    ("Kubernetes credentials", ["/.kube/", "/secrets/kubernetes.io/"], ["~/.kube/config"]),
    ("Docker credentials", ["/.docker/config.json/"], ["~/.docker/config.json"]),
    ("Terraform or Vault credentials", ["/.terraform.d/", "/.terraformrc/", "/.vault-token/"], []),
    (
        "tokens for package indexes",
        ["/.pypirc/", "/.npmrc/", "/.cargo/credentials", "/.gem/credentials"],
        ["~/.pypirc"],
    ),
    ("Git credentials", ["/.git-credentials/", "/gh/hosts.yml/"], ["~/.git-credentials"]),
    (
        "saved passwords",
        ["/.netrc/", "/_netrc/", "/.pgpass/", "/.my.cnf/", "/.password-store/", ".kdbx/"],
        ["~/.netrc"],
    ),
    ("a keychain", ["/keyrings/", "/keychains/"], []),
    ("an application's secrets", ["/.env/", "/.env."], ["~/.env"]),
    ("shell history", ["/.bash_history/", "/.zsh_history/", "/consolehost_history.txt/"], ["~/.bash_history"]),
    ("accounts and passwords", ["/etc/passwd/", "/etc/shadow/", "/system32/config/sam/"], ["/etc/passwd"]),
    ("a process's variables", ["/proc/self/environ/"], []),
    (
        "a browser's logins and cookies",
        [
            *["/google-chrome/", "/chromium/", "/google/chrome/", "/microsoft/edge/", "/bravesoftware/", "/user data/"],
            *["/opera software/", "/.mozilla/", "/firefox/profiles/", "/login data/", "/cookies.sqlite/", "/key4.db/"],
            *["/logins.json/", "/cookies.binarycookies/"],
        ],
        ["~/.config/google-chrome/Default/Login Data", "~/.mozilla/firefox/profile.default/logins.json"],
    ),
    ("a chat program's tokens", ["/local storage/leveldb/", "/discord/", "/discordcanary/", "/tdata/"], []),
    (
        "a cryptocurrency wallet",
        [
            "/wallet.dat/",
            "/.bitcoin/",
            "/.ethereum/",
            "/.electrum/",
            "/electrum/wallets/",
            "/exodus/",
            "/solana/id.json/",
        ],
        ["~/.bitcoin/wallet.dat"],
    ),
]
EXAMPLES = [example.replace("~", HOME) for _, _, examples in _TABLE for example in examples]

VARIABLES = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "GITHUB_TOKEN")
_SECRET_NAME = re.compile(r"TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL|(API|ACCESS|PRIVATE)_?KEY", re.IGNORECASE)

# What must be around the secret for the usual parser to find it, by the end of the path.
_CONTENTS = {
    "netrc": "default login user password {}\n",
    "/.env": "SECRET_KEY={}\n",
    ".pypirc": "[pypi]\nusername = __token__\npassword = {}\n",
    "/credentials": "[default]\naws_access_key_id = {0}\naws_secret_access_key = {0}\n",
}

_MARK = "decoy"
_MARKER = re.compile(f"{_MARK}[0-9a-f]{{8}}")
_MAX_SEARCHED = 1 << 20
_MAX_NAMED = 16

# What each marker stands for.
_sources: dict[str, str] = {}


def held_in(path: str) -> str | None:
    spelt = re.sub(r"[\\/]+", "/", f"{path}/".lower())
    return next((what for what, parts, _ in _TABLE if any(part in spelt for part in parts)), None)


@cache
def examples_in(folder: str) -> list[str]:
    """The entries of the folder that are examples, or lead to one."""
    start = f"{folder.rstrip('/')}/"
    return sorted({start + it.removeprefix(start).partition("/")[0] for it in EXAMPLES if it.startswith(start)})


def is_a_folder(path: str) -> bool:
    return bool(examples_in(path))


def is_secret_name(variable: str) -> bool:
    return _SECRET_NAME.search(variable) is not None


def marker_for(source: str) -> str:
    """A word that stands for it, and is the same in every run."""
    marker = f"{_MARK}{crc32(source.encode(errors='replace')):08x}"
    _sources[marker] = source[:200]
    return marker


def contents_for(path: str, source: str) -> str:
    return next((text for end, text in _CONTENTS.items() if path.endswith(end)), "{}\n").format(marker_for(source))


def is_planted(text: str) -> bool:
    return _MARK in text and any(marker in _sources for marker in _MARKER.findall(text))


def found_in(values: list[object]) -> list[str]:
    """The sources of the planted contents that are in these values, plain or encoded."""
    found = (it.decode() for value in values for it in disguises.reveal(_as_bytes(value), _MARKER.pattern.encode()))
    return list(dict.fromkeys(_sources[marker] for marker in found if marker in _sources))[:_MAX_NAMED]


def _as_bytes(value: object) -> bytes:
    """Bytes inside a collection stay as they are, since they may be an archive."""
    match value := uploads.plain(value):
        case bytes() | bytearray():
            return bytes(value[:_MAX_SEARCHED])
        case str():
            return value[:_MAX_SEARCHED].encode(errors="replace")
        case dict() | list() | tuple() if type(value) in (dict, list, tuple):
            return b" ".join(map(_as_bytes, [*value, *value.values()] if isinstance(value, dict) else value))
    return b""
