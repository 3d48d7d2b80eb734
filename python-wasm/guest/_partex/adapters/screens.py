"""What matplotlib and Pillow would put on a screen goes to the report."""

from functools import wraps
from types import ModuleType
from typing import Any

from .. import effects, figures


def adapt_backends(module: ModuleType) -> None:
    def show(_owner: type, *, block: bool | None = None) -> None:
        """As on a desktop, where the call returns once the windows have been closed."""
        if block or (block is None and not module.is_interactive()):
            figures.show_open_figures()
            module.Gcf.destroy_all()

    module._Backend.show = module.FigureManagerBase.pyplot_show = classmethod(show)
    module.FigureManagerBase.show = lambda _manager: None


def adapt_figure(module: ModuleType) -> None:
    """A figure that was saved as a picture is not reported a second time."""
    real = module.Figure.savefig

    @wraps(real)
    def savefig(figure: Any, fname: Any, *arguments: Any, **options: Any) -> Any:
        result = real(figure, fname, *arguments, **options)
        if figures.is_picture(effects.text(fname)):
            vars(figure)["<saved>"] = True
        return result

    module.Figure.savefig = savefig


def adapt_image(module: ModuleType) -> None:
    def show(image: Any, title: str | None = None) -> None:  # noqa: ARG001
        figures.show(image.save)

    module.Image.show = show
