"""Other people's text and paths, made fit for a page."""

from urllib.parse import quote

from markupsafe import Markup, escape

from referee.reports.wording import sentence, visible


def spelt_out(value: object) -> object:
    return value if isinstance(value, Markup) else visible(str(value))


def source_code(line: str) -> Markup:
    """Tabs stay. A carriage return is dropped only as part of a line ending."""
    return escape("\t".join(map(visible, line.removesuffix("\r").split("\t"))))


def local_href(path: str) -> str | None:
    """A link to a file under the report's folder, or None if the path may lead elsewhere."""
    if not path.isprintable() or "\\" in path or ":" in path or {"", ".."} & set(path.split("/")):
        return None
    return f"./{quote(path)}"


def words(identifier: str) -> str:
    return sentence(identifier.replace("_", " "))


def by_contract(names: list[str]) -> dict[str, list[str]]:
    """Splits each `Contract.variable`."""
    variables: dict[str, list[str]] = {}
    for contract, _, variable in (each.partition(".") for each in names):
        variables.setdefault(contract, []).append(variable)
    return variables


def percent(part: int, whole: int) -> str:
    """Rounded down, so that 100% means all."""
    return f"{100 * part // whole}%" if whole else "n/a"
