"""A build's ASTs, and which of their definitions end up in which contract's code."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from referee.chain.solc.artifacts import Artifact
from referee.chain.solc.outline import nodes_under

Node = dict[str, Any]


class Syntax:
    def __init__(self, trees: Mapping[str, Node]) -> None:
        self.trees = trees
        self.nodes: dict[int, Node] = {}
        # The definition at the top of a file that holds each node.
        self._tops: dict[int, Node] = {}
        for tree in trees.values():
            for top in tree["nodes"]:
                for node in nodes_under(top):
                    if "id" in node:
                        self.nodes[node["id"]], self._tops[node["id"]] = node, top

    def imported_by(self, files: Iterable[str]) -> set[str]:
        """The files, and all that they import however indirectly."""
        reached, pending = set(), list(files)
        while pending:
            if (name := pending.pop()) not in reached:
                reached.add(name)
                tops = self.trees[name]["nodes"]
                pending += [e["absolutePath"] for e in tops if e["nodeType"] == "ImportDirective"]
        return reached

    def definitions_in(self, artifact: Artifact) -> set[int]:
        """The ids of its bases, and of the libraries, free definitions and contracts it embeds."""
        tops = self.trees[artifact.source]["nodes"]
        reached: set[int] = set()
        pending = [top for top in tops if top.get("name") == artifact.name]
        while pending:
            if (top := pending.pop())["id"] not in reached:
                reached.add(top["id"])
                pending += self._embedded(top)
        return reached

    def _embedded(self, top: Node) -> Iterator[Node]:
        # solc lists as dependencies the contracts whose code is taken, as by `new`.
        for each in (*top.get("linearizedBaseContracts", ()), *top.get("contractDependencies", ())):
            yield self.nodes[each]
        for node in nodes_under(top):
            used = [node.get("referencedDeclaration"), node.get("function")]
            used += [each.get("declaration") for each in node.get("externalReferences", ())]
            for other in (self._tops.get(each) for each in used if isinstance(each, int)):
                # Another contract is only called, and its code stays at its own address.
                if other and other.get("contractKind", "library") == "library":
                    yield other
