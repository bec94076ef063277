"""Imports as Hardhat 3 resolves them: each package has its own dependencies and remappings."""

import os
import posixpath
from dataclasses import dataclass, field
from pathlib import Path

from referee.chain.solc.imports import Finder, package_of
from referee.chain.solc.project_files import member, read_json
from referee.chain.solc.remappings import listed_remappings, remap

OWN_FILES = "project/"


@dataclass(frozen=True)
class PackageFinder(Finder):
    """It gives files Hardhat's names, as their order can shape the bytecode."""

    # The folder of each package that has been met, by the start of its files' names.
    _homes: dict[str, Path] = field(default_factory=dict)

    def source_name(self, importer: str, path: str) -> str:
        start, home = self._package(importer)
        if path.startswith(start):
            return path
        # The nearest remappings.txt comes first.
        for folder in Path(importer.removeprefix(start)).parents:
            inside = posixpath.relpath(importer.removeprefix(start), folder.as_posix())
            if (target := remap(listed_remappings(home / folder), inside, path)) != path:
                if not target.startswith("node_modules/"):
                    return start + posixpath.normpath(f"{folder.as_posix()}/{target}")
                return self._in_package(home, target.removeprefix("node_modules/"), exported=False)
        return self._in_package(home, path, exported=True)

    def file(self, name: str) -> Path:
        start, home = self._package(name)
        return home / name.removeprefix(start)

    def _package(self, name: str) -> tuple[str, Path]:
        homes = self._homes.items()
        return next(((s, h) for s, h in homes if name.startswith(s)), (OWN_FILES, self.root))

    def _in_package(self, home: Path, path: str, *, exported: bool) -> str:
        package, real = package_of(path), Path(os.path.realpath(home))
        folders = (each / "node_modules" / package for each in (real, *real.parents))
        folder = next((each for each in folders if (each / "package.json").is_file()), None)
        if folder is None:
            return path
        manifest, inner = read_json(folder / "package.json"), path.removeprefix(f"{package}/")
        start = f"npm/{member(manifest, 'name') or package}@{member(manifest, 'version')}/"
        self._homes.setdefault(start, folder)
        return start + (_exported(member(manifest, "exports"), inner) if exported else inner)


def _exported(exports: object, path: str) -> str:
    patterns = exports if isinstance(exports, dict) else {}
    for pattern in sorted(patterns, key=lambda each: ("*" in each, -len(each.partition("*")[0]))):
        head, star, tail = pattern.removeprefix("./").partition("*")
        target = member(patterns[pattern], "default") or patterns[pattern]
        fits = path.startswith(head) and path.endswith(tail) if star else path == head
        if fits and isinstance(target, str):
            return posixpath.normpath(target.replace("*", path[len(head) : len(path) - len(tail)]))
    return path
