"""A report as one page that needs no other file, no network and no script."""

import base64
import hashlib
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from referee.reports import decisions, phrases
from referee.reports.acceptance import as_toml_value
from referee.reports.parameters import describe_parameters
from referee.reports.render import html_charts, html_source, html_standing, html_text
from referee.reports.schema import Report
from referee.reports.wording import counted, sentence


def render_html(report: Report, out: Path) -> str:
    """`out` is the report's folder as the user named it, for the commands that replay traces."""
    environment = _environment()
    style = environment.get_template("report.css").render()
    return environment.get_template("report.html").render(
        report=report,
        games=[html_standing.GameView(report, number) for number in range(len(report.games))],
        out=out,
        style=Markup(style),
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("referee.reports.render"),
        autoescape=True,
        undefined=StrictUndefined,
        # Every value passes through it, so no template can forget to spell out control characters.
        finalize=html_text.spelt_out,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        by_contract=html_text.by_contract,
        code=html_text.source_code,
        counted=counted,
        href=html_text.local_href,
        number="{:,}".format,
        percent=html_text.percent,
        sentence=sentence,
        words=html_text.words,
    )
    environment.globals.update(
        as_toml_value=as_toml_value,
        charts=html_charts,
        decisions=decisions,
        describe_parameters=describe_parameters,
        phrases=phrases,
        source=html_source,
        stages=html_standing.STAGES,
    )
    return environment
