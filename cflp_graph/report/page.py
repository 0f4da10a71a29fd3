"""Render an HTML page from a template. Whatever a template is given is escaped."""

import base64
import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from ..data.version import VERSION
from ..figures.canvas import Canvas
from ..results.base import shown
from ..writing import write_text
from .cells import laid_out


def write_page(template: str, file: Path, **content: Any) -> Path:
    write_text(file, rendered(template, version=VERSION, **content))
    return file


def rendered(template: str, **content: Any) -> Markup:
    return Markup(_environment().get_template(template).render(**content))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.filters.update(shown=shown, laid_out=laid_out, embedded=_embedded, digest=_digest)
    return environment


def _embedded(figure: Canvas, dpi: int) -> str:
    return "data:image/webp;base64," + base64.b64encode(figure.image("webp", dpi)).decode()


def _digest(script: str) -> str:
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
