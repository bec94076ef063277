"""Where an imported file lies, and what to do when it is not there."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from referee.chain.solc.project_files import member, read_json
from referee.chain.solc.remappings import Remapping, remap
from referee.chain.solc.toolchain import LIBRARIES, Package, library_folder


@dataclass(frozen=True)
class Finder:
    root: Path
    remappings: Sequence[Remapping] = ()
    libraries: Sequence[str] = ()
    """Foundry's `libs` and `include_paths`."""
    node_modules: bool = False
    pinned: bool = False
    """Whether Referee's own libraries stand in for those that the project lacks."""

    def source_name(self, importer: str, path: str) -> str:
        name = posixpath.normpath(remap(self.remappings, importer, path))
        if not self.libraries or (self.root / name).is_file():
            return name
        # forge lets a library import by a path from its own root.
        in_library = importer.startswith(tuple(f"{each}/" for each in self.libraries))
        homes = [each.as_posix() for each in Path(importer).parents] if in_library else []
        nearby = (posixpath.normpath(f"{home}/{name}") for home in (*homes, *self.libraries))
        return next((each for each in nearby if (self.root / each).is_file()), name)

    def file(self, name: str) -> Path:
        if library := self.stand_in(name):
            return library_folder(library) / name.removeprefix(f"{library.name}/")
        return (self._home(name) or self.root) / name

    def stand_in(self, name: str) -> Package | None:
        """Never for a package that the project has, or says that it needs."""
        if not self.pinned or self._home(name) or declared_versions(self.root, package_of(name)):
            return None
        return next((each for each in LIBRARIES if name.startswith(f"{each.name}/")), None)

    def fix(self, name: str) -> str:
        for folder in Path(name).parents[:-1]:
            is_submodule = folder.parent.name == "lib" or folder.parent.as_posix() in self.libraries
            if is_submodule and not any((self.root / folder).glob("[!.]*")):
                return (
                    f"{folder} is missing or empty: run `git submodule update --init --recursive` "
                    f"or `forge install` in {self.root}."
                )
        package = package_of(name.removeprefix("node_modules/"))
        from_npm = name.startswith(("@", "node_modules/")) and not self.libraries
        if (from_npm or declared_versions(self.root, package)) and not self._home(package):
            return f"{package} is not installed: run `npm install --ignore-scripts` in {self.root}."
        if self.libraries:
            return (
                "Run `git submodule update --init --recursive` if a library is missing, "
                "or correct the path or its line in remappings.txt."
            )
        return f"Correct the path, or restore {self.file(name)}."

    def _home(self, name: str) -> Path | None:
        """The folder that holds the file's package. One package never comes from two."""
        root = self.root.resolve()
        modules = [each / "node_modules" for each in (root, *root.parents) if self.node_modules]
        homes = (self.root, *modules)
        return next((each for each in homes if (each / package_of(name)).exists()), None)


def declared_versions(root: Path, package: str) -> list[str]:
    """What a project's package.json asks of a package."""
    file = root / "package.json"
    manifest = read_json(file) if file.is_file() else None
    wanted = (member(manifest, kind, package) for kind in ("dependencies", "devDependencies"))
    return [str(each) for each in wanted if each]


def package_of(name: str) -> str:
    return "/".join(name.split("/")[: 2 if name.startswith("@") else 1])
