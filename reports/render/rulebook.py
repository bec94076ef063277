"""A game's clauses, assumptions and views on the terminal."""

from collections.abc import Iterable, Mapping, Sequence

from pydantic import JsonValue

from referee.reports.parameters import describe_parameters
from referee.reports.render.screen import Screen
from referee.reports.wording import counted, sentence
from referee.spec.clauses import Rulebook
from referee.spec.views import View


def show_rules(screen: Screen, name: str, rules: Rulebook, values: Mapping[str, JsonValue]) -> None:
    clauses = list(rules.clauses.values())
    published = sum(clause.tier == "published" for clause in clauses)
    screen.say(
        (name, "bold"),
        f": {counted(published, 'published clause')}, "
        f"{counted(len(clauses) - published, 'convention')}, "
        f"{counted(len(rules.assumptions), 'assumption')}",
    )
    screen.say("Sources are places in the published rules, as paragraph.sentence.")
    for topic in dict.fromkeys(clause.topic for clause in clauses):
        _show_topic(screen, topic)
        for clause in (each for each in clauses if each.topic == topic):
            _show_entry(screen, clause.id, clause.tier, clause.sources, clause.text)
            for parameter in clause.parameters:
                screen.say((describe_parameters({parameter: values[parameter]}), "cyan"), indent=4)
    _show_topic(screen, "assumptions")
    for each in rules.assumptions:
        _show_entry(screen, each.id, "not checked", each.sources, each.text)


def show_views(screen: Screen, views: Iterable[View]) -> None:
    _show_topic(screen, "views")
    for view in views:
        screen.say((f"{view.name}({', '.join(view.key_names)})", "bold"), indent=2)
        screen.say(", ".join([*view.declared, *view.extra]), indent=4)


def _show_topic(screen: Screen, topic: str) -> None:
    screen.heading(sentence(topic), "bold underline")


def _show_entry(screen: Screen, id: str, tier: str, sources: Sequence[str], text: str) -> None:
    origin = f"{tier}, from {', '.join(sources)}" if sources else tier
    screen.say((id, "bold"), (f"  {origin}", "dim"), indent=2)
    screen.say(text, indent=4)
