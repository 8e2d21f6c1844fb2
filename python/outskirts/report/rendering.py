"""Fills the HTML templates. Every value is escaped."""

from functools import cache
from pathlib import Path
from typing import Any

from outskirts._base.extras import needs_extra
from outskirts._base.wording import printable
from outskirts.report import text

with needs_extra("cli", "Writing a page"):
    import jinja2


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values, text=text)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"printable": printable, "thousands": "{:,}".format}
    return environment
