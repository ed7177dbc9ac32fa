"""The pages' templates. Whatever they are given is escaped, unless it is marked safe."""

from typing import Any

import jinja2

from arfflin.common.text import escape_controls
from arfflin.common.version import __version__

_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader("arfflin.report.html", "pages"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def rendered(template: str, *, whole_page: bool, **values: Any) -> str:
    """Return the HTML of `template` filled with `values`, as a fragment unless `whole_page`."""
    page = _ENVIRONMENT.get_template(template)
    return escape_controls(page.render(whole_page=whole_page, version=__version__, **values))
