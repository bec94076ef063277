"""A build's ASTs, and which of their definitions end up in which contract's code."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from referee.chain.solc.artifacts import Artifact
from referee.chain.solc.outline import nodes_under
from referee.chain.solc.sources import reachable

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
        return reachable(files, self._imports)

    def definitions_in(self, artifact: Artifact) -> set[int]:
        """The ids of its bases, and of the libraries, free definitions and contracts it embeds."""
        tops = self.trees[artifact.source]["nodes"]
        own = [top["id"] for top in tops if top.get("name") == artifact.name]
        return reachable(own, self._embedded)

    def _imports(self, file: str) -> list[str]:
        tops = self.trees[file]["nodes"]
        return [each["absolutePath"] for each in tops if each["nodeType"] == "ImportDirective"]

    def _embedded(self, id: int) -> Iterator[int]:
        top = self.nodes[id]
        # solc lists as dependencies the contracts whose code is taken, as by `new`.
        yield from (*top.get("linearizedBaseContracts", ()), *top.get("contractDependencies", ()))
        for node in nodes_under(top):
            used = [node.get("referencedDeclaration"), node.get("function")]
            used += [each.get("declaration") for each in node.get("externalReferences", ())]
            for other in (self._tops.get(each) for each in used if isinstance(each, int)):
                # Another contract is only called, and its code stays at its own address.
                if other and other.get("contractKind", "library") == "library":
                    yield other["id"]
