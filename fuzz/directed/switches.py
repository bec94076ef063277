"""Sets a hidden switch for the very subject that a known function then plays for."""

from collections.abc import Iterator, Mapping
from itertools import islice, product

from referee.fuzz.directed.scripts import Editor, Script, with_words, words_of
from referee.fuzz.game.foreign import FOREIGN
from referee.fuzz.game.trace import Intent
from referee.invariants.decisions.dataflow.terms import Source, Word, sources_of, value_of
from referee.invariants.decisions.leads import Change, Switch

_SMALL_IDS = 41
# A rate that probing happened to set may be too small to show, or too large to work.
_RATES = (1, 200, 5_000)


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
            yield from map(edited.with_inserted, _calls(switch, names))
        elif fixed:
            yield edited


def script_for_all(switch: Switch, names: Mapping[int, str]) -> Script:
    """The switch is set for every actor, or for every small id, once its function works."""
    script = Script.of(switch.writer.witness.origin)
    call, calls = script.steps[-1]._replace(seconds=0, blocks=0), []
    for written, _ in switch.keys[:1]:
        subjects = names if value_of(written) in names else range(_SMALL_IDS)
        if sources_of(written) == Source.CALLER:
            calls = [call._replace(actor=each) for each in names.values()]
        for position in _positions(call, written)[:1]:
            calls = [with_words(call, {position: each}) for each in subjects]
    earlier = [each for each in script.steps[:-1] if each.action != FOREIGN]
    return Script(script.setup, (*earlier, script.steps[-1], *calls[:_SMALL_IDS]))


def _calls(switch: Switch, names: Mapping[int, str]) -> Iterator[Intent]:
    """The call that probing made, for the reader's subject, and then with other values too."""
    call: Intent = switch.writer.witness.origin.step
    words, places = words_of(call), []
    for written, read in switch.keys:
        if sources_of(written) == Source.CALLER:
            call = call._replace(actor=names.get(value_of(read), call.actor))
        elif positions := _positions(call, written):
            places.append([(each, value_of(read)) for each in positions])
    others = [*switch.others, *(value_of(read) for _, read in switch.keys)][:3]
    for subjects in map(dict, islice(product(*places), 4)):
        free = [each for each in range(len(words)) if each not in subjects][:3]
        old, new = switch.value or (None, 0)
        changes = [{each: new} for each in free if words[each] == old]
        changes += [{}, *({each: value} for value in (*others, *_RATES) for each in free)]
        yield from (with_words(call, subjects | each) for each in changes)


def _positions(call: Intent, key: Word) -> list[int]:
    """The words of a call that a key may have come from."""
    words = words_of(call) if sources_of(key) & Source.ARGUMENT else ()
    return [position for position, each in enumerate(words) if each == value_of(key)]
