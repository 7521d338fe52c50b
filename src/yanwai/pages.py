"""Filling the templates. In HTML, every value is escaped unless it is marked safe."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=jinja2.select_autoescape(["html"]),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["points"] = lambda share: f"{100 * share:.1f}"
    environment.filters["count"] = "{:,}".format
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)
