"""Every form of a report besides report.json itself."""

from pathlib import Path

from referee.reports.render.html import render_html
from referee.reports.render.junit import render_junit
from referee.reports.render.lcov import render_lcov
from referee.reports.render.markdown import render_markdown
from referee.reports.render.sarif import render_sarif
from referee.reports.schema import Report, json_schema


def render_forms(report: Report, out: Path) -> dict[str, str]:
    """By file name. `out` is the folder that holds the report's traces."""
    return {
        "report.html": render_html(report, out),
        "report.md": render_markdown(report, out),
        "junit.xml": render_junit(report, out),
        "report.sarif": render_sarif(report, out),
        "lcov.info": render_lcov(report, out),
        "report.schema.json": json_schema(),
    }
