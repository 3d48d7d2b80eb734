"""The second snapshot: modules that snippets often import, loaded and put out of sight."""

from _partex import imports
from _partex.harness import settle

COMMON = """
    abc argparse array ast asyncio base64 binascii bisect bz2 calendar cmath codecs collections
    concurrent.futures.thread configparser contextlib copy csv dataclasses datetime decimal difflib email.message
    email.mime.multipart email.mime.text email.parser email.utils encodings.ascii encodings.cp1252 encodings.cp437
    encodings.idna encodings.latin_1 encodings.raw_unicode_escape encodings.unicode_escape encodings.utf_16
    encodings.utf_8_sig enum errno fnmatch fractions functools gc getopt getpass gettext glob gzip hashlib heapq hmac
    html html.parser http.client http.server importlib importlib.util inspect io ipaddress itertools json keyword
    locale logging logging.config logging.handlers lzma math mimetypes multiprocessing multiprocessing.pool numbers
    operator optparse pathlib pickle pkgutil platform pprint pydoc queue random re secrets select shlex shutil signal
    smtplib socket sqlite3 stat statistics string struct subprocess sysconfig tarfile tempfile textwrap threading
    timeit tokenize traceback types typing unicodedata unittest unittest.mock urllib.error urllib.parse urllib.request
    uuid warnings weakref xml.dom.minidom xml.etree.ElementTree zipfile zlib zoneinfo _strptime
"""

with imports.Preloading():
    for name in COMMON.split():
        __import__(name)
    __import__("_partex.decoy")
settle()
