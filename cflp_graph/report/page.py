"""Render an HTML page from a template. Whatever a template is given is escaped."""

import base64
import hashlib
from pathlib import Path
from typing import Any

import jinja2

from ..data.version import VERSION
from ..figures.canvas import Canvas
from ..results.base import shown
from ..writing import write_text


def write_page(template: str, file: Path, **content: Any) -> Path:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.filters.update(shown=shown, embedded=_embedded, digest=_digest)
    page = environment.get_template(template).render(version=VERSION, **content)
    write_text(file, page)
    return file


def _embedded(figure: Canvas, dpi: int) -> str:
    return "data:image/webp;base64," + base64.b64encode(figure.image("webp", dpi)).decode()


def _digest(script: str) -> str:
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
