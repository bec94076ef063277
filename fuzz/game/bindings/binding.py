"""What every game's bindings have in common."""

from collections.abc import Mapping
from typing import ClassVar

from referee.fuzz.game.bindings.abi import Renames
from referee.fuzz.game.bindings.readers import Reader
from referee.fuzz.game.deployment import Contract


class Binding:
    """Ties a game's model to one ABI. A game may have a subclass that says what else it needs."""

    # Facts that the contracts have no view of. Their words in a reader's answer are ignored, and
    # a view made only of them needs no reader.
    missing_facts: ClassVar[frozenset[str]] = frozenset()
    # Actions that the contracts do not offer. They are never sent.
    missing_actions: ClassVar[frozenset[str]] = frozenset()
    # Set it if the binding takes the chain id from `world.engine.chain_id`, or has no use for it.
    any_chain: ClassVar[bool] = False
    # Of a stock binding, by contract: what the client has in place of the declared names.
    renames: ClassVar[Mapping[str, Renames]] = {}

    readers: Mapping[str, Reader]
    contracts: Mapping[str, Contract]
