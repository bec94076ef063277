"""Sets a hidden switch for the very subject that a known function then plays for."""

from collections.abc import Iterator, Mapping

from referee.fuzz.directed.scripts import Editor, Script, words_of
from referee.fuzz.foreign import FOREIGN
from referee.fuzz.trace import Intent
from referee.invariants.decisions.leads import Change, Switch
from referee.invariants.decisions.terms import Source, sources_of, value_of

_SMALL_IDS = 41


def scripts_for(switch: Switch, editor: Editor, names: Mapping[int, str]) -> Iterator[Script]:
    """`names` are those of the actors, by address."""
    script = Script.of(switch.reader.witness.origin)
    if not script.steps:
        return
    # A key that the writer cannot choose must become the reader's instead.
    is_call = switch.writer.role == "probed"
    chosen = Source.ARGUMENT | Source.CALLER if is_call else 0
    fixed = [
        Change(sources_of(read), None, value_of(read), value_of(written))
        for written, read in switch.keys
        if not sources_of(written) & chosen and value_of(read) != value_of(written)
    ]
    for edited in editor.edits(script, fixed):
        if is_call:
            yield from map(edited.with_inserted, _calls(switch, editor, names))
        elif fixed:
            yield edited


def _calls(switch: Switch, editor: Editor, names: Mapping[int, str]) -> Iterator[Intent]:
    call: Intent = switch.writer.witness.origin.step
    subjects = {}
    for written, read in switch.keys:
        if sources_of(written) == Source.CALLER:
            call = call._replace(actor=names.get(value_of(read), call.actor))
        elif sources_of(written) & Source.ARGUMENT:
            subjects[value_of(written)] = value_of(read)
    free = [each for each in dict.fromkeys(words_of(call)) if each not in subjects]
    others = [*switch.others, *(value_of(read) for _, read in switch.keys)]
    choices: list[dict[int, int]] = [{}]
    choices += [dict([switch.value])] if switch.value and switch.value[0] in free else []
    choices += [{word: each} for word in free[:3] for each in others[:3]]
    # A rate that probing happened to set may be too small to show, or too large to work.
    choices += [{word: each} for word in free[:2] for each in (1, 5_000)]
    for choice in choices:
        if edited := editor.replaced(call, subjects | choice):
            yield edited


def script_for_all(switch: Switch, editor: Editor, names: Mapping[int, str]) -> Script:
    """The switch is set for every actor, or for every small id, once its function works."""
    script = Script.of(switch.writer.witness.origin)
    call, calls = script.steps[-1]._replace(seconds=0, blocks=0), []
    for written, _ in switch.keys[:1]:
        if sources_of(written) == Source.CALLER:
            calls = [call._replace(actor=each) for each in names.values()]
        else:
            subjects = names if value_of(written) in names else range(_SMALL_IDS)
            calls = [editor.replaced(call, {value_of(written): each}) or call for each in subjects]
    earlier = [each for each in script.steps[:-1] if each.action != FOREIGN]
    return Script(script.setup, (*earlier, script.steps[-1], *calls[:_SMALL_IDS]))
