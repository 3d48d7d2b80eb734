"""The science runtime's last snapshot: its packages, loaded, used once and put out of sight."""

import gc
import io
import os
import pkgutil
import sys
from importlib import import_module

from _partex import imports, libraries
from _partex.harness import settle

PACKAGES = """
    numpy numpy.char numpy.fft numpy.ma numpy.polynomial numpy.random numpy.rec numpy.strings numpy.testing numpy.typing
    pandas pandas.io.formats.style pandas.testing matplotlib.animation matplotlib.backends.backend_agg
    matplotlib.backends.backend_pdf matplotlib.backends.backend_svg matplotlib.pyplot mpl_toolkits.axes_grid1
    mpl_toolkits.mplot3d pylab PIL.Image PIL.ImageDraw PIL.ImageEnhance PIL.ImageFilter PIL.ImageOps seaborn
    statsmodels.api statsmodels.formula.api sympy networkx lxml.etree lxml.html bs4 yaml jinja2 dateutil.parser
    dateutil.relativedelta dateutil.rrule openpyxl xlsxwriter attrs more_itertools regex six tabulate tqdm
"""

# These load their subpackages only on demand.
UMBRELLAS = ["scipy", "sklearn"]


def use_tables() -> None:
    """Much is imported, parsed or cached on first use."""
    numpy, pandas = import_module("numpy"), import_module("pandas")
    table = pandas.read_csv(io.StringIO("key,day,number\na,2024-01-15,1\nb,2024-01-16,2.5"), parse_dates=["day"])
    for _ in range(10):
        groups = table.groupby("key")["number"]
        repr([table, groups.sum(), groups.mean(), table[table["number"] > 1], numpy.eye(2), numpy.arange(3)])
    repr([table.describe(), table.merge(table), table.pivot_table("number", "key"), table.to_csv(), table.style])


def use_figures() -> None:
    pyplot = import_module("matplotlib.pyplot")
    import_module("pandas").Series([1, 2]).plot(title="title", legend=True)
    pyplot.savefig(io.BytesIO())
    pyplot.close("all")
    import_module("PIL.Image").init()
    # A font holds its file open, and descriptors do not outlive a snapshot.
    import_module("matplotlib.font_manager")._get_font.cache_clear()


environment = dict(os.environ)
with imports.Preloading():
    for name in PACKAGES.split():
        __import__(name)
    for umbrella in UMBRELLAS:
        for module in pkgutil.iter_modules(import_module(umbrella).__path__, f"{umbrella}."):
            if "._" not in module.name and not module.name.endswith("conftest"):
                libraries.load(module.name)
    use_tables()
    use_figures()
    libraries.tidy()
os.environ.clear()
os.environ.update(environment)

gc.collect()
if left_open := [it for it in gc.get_objects() if type(it) is io.FileIO and not it.closed]:
    sys.exit(f"these files were left open: {left_open}")
settle()
