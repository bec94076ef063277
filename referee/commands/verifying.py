"""`referee verify`: is the game on the chain the one that the source builds?"""

from referee.chain.rpc.node import Node
from referee.chain.rpc.pinned import Block, Pinned
from referee.commands.deployed import (
    Deployed,
    on_one_block,
    read_target,
    require_block,
    require_live,
)
from referee.commands.node_options import Where, read_endpoint, read_game
from referee.config.flags import VerifyFlags
from referee.config.options import Options
from referee.config.parameters import read_parameters
from referee.exits import Exit
from referee.fuzz.deployed.pairing import Verification
from referee.fuzz.deployed.recovery import as_deployed
from referee.fuzz.game.extensions import blaming_extensions
from referee.fuzz.game.subject import Subject
from referee.reports.assembly.fork import stored_contracts
from referee.reports.render.screen import Screen
from referee.reports.render.terminal_stages import show_contracts


@blaming_extensions()
def verify_deployment(flags: VerifyFlags, options: Options) -> Exit:
    game, node = read_game(flags.game), Node(read_endpoint(flags.rpc))
    require_live(game)
    changed = read_parameters(game, options.parameters)
    subject = Subject.compile(game, options.contracts, changed, options.binding)
    where = Where(flags.rpc, flags.address or (), from_block=flags.from_block)
    target = read_target(subject.game, where, subject.build)
    require_block(node, flags.block)

    def compare(chain: Pinned) -> tuple[Block, Verification]:
        deployed = Deployed(subject.game, subject.conventions, subject.build, chain, target)
        ours = as_deployed(subject, deployed.code)
        return chain.block, deployed.verify(ours)

    block, found = on_one_block(node, flags.block, compare)
    screen, at = Screen(), f" at block {block.number} ({block.hash:#066x}): "
    source = options.contracts or "reference contracts"
    screen.unbroken((game.name, "bold"), f": {source}, on {node.endpoint}")
    show_contracts(screen, stored_contracts(found), values=True)
    for text in found.unchecked:
        screen.say(f"Not checked: {text}.")
    for each in found.departures:
        screen.unbroken(("Differs: ", "bold red"), each.text)
    if differing := dict.fromkeys(each.contract for each in found.departures):
        screen.unbroken(
            ("FAIL", "bold red"), at, f"not as the source has it: {', '.join(differing)}"
        )
        return Exit.FINDINGS
    if found.unfound:
        lacking = f"nothing leads to {', '.join(found.unfound)}: name each with --address"
        screen.unbroken(("INCOMPLETE", "bold yellow"), at, lacking)
        return Exit.INCOMPLETE
    screen.unbroken(("PASS", "bold green"), at, "the code, the wiring and the roles match")
    return Exit.PASS
