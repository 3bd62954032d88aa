"""Read the facts of a whole release from its wheel."""

import re
import sys
import zipfile
from collections.abc import Iterable, Iterator

from torchrepro.corpus.libraries import BY_DISTRIBUTION, INDEXED, Indexed
from torchrepro.upgrade.index.facts import Fact, ModuleFacts
from torchrepro.upgrade.index.reader import ModuleSource, read_module


class WheelReader:
    """Reads the releases of one distribution in turn. A file that the last one had too is not read again."""

    def __init__(self, distribution: str) -> None:
        self._packages = "|".join(package for package, name in INDEXED.items() if name == distribution)
        self._indexed = BY_DISTRIBUTION[distribution].indexed or Indexed()
        self._last: dict[tuple[str, int], ModuleSource] = {}

    def read(self, wheel: zipfile.ZipFile) -> dict[str, ModuleFacts]:
        sources, read = {}, {}
        for name, file in self._files(wheel):
            key = (name, file.CRC if file else 0)
            sources[name] = read[key] = self._last.get(key) or self._source(wheel, name, file)
        self._last = read
        modules: dict[str, ModuleFacts] = {}
        for name in sources:
            _expand_stars(name, sources, modules)
        _add_assigned(
            (each for name, each in sources.items() if not re.fullmatch(self._indexed.patching, name)), modules
        )
        for name, source in sources.items():
            top = modules[name.partition(".")[0]]
            top |= {f"~{old}": Fact("replacement", (new,)) for old, new in source.replacements.items()}
            if re.fullmatch(self._indexed.patching, name):
                defined = (key for key, fact in source.facts.items() if fact.kind in ("class", "function"))
                names = (text for text in (*source.strings, *defined) if re.fullmatch(r"[\w.]+", text))
                top |= {f"?{text}": Fact("attribute") for text in names}
        return {
            name: {key: facts[key] for key in facts if not self._is_of_another_framework(key)}
            for name, facts in modules.items()
        }

    def _is_of_another_framework(self, key: str) -> bool:
        """TensorFlow's and Flax's classes would be a third of transformers."""
        return key.startswith(("TF", "Flax", "FLAX")) and bool(re.fullmatch(self._indexed.unsure, key))

    def _files(self, wheel: zipfile.ZipFile) -> Iterator[tuple[str, zipfile.ZipInfo | None]]:
        """Each module with its file. One that is not read has none, and a folder with no __init__.py an empty one."""
        files: dict[str, zipfile.ZipInfo | None] = {}
        for file in sorted(wheel.infolist(), key=lambda file: file.filename):
            found = re.fullmatch(
                rf"((?:{self._packages})(?:/\w+)*?)(?:/__init__)?\.(py|[\w.-]*(?:so|pyd))", file.filename
            )
            parts = found[1].split("/") if found else []
            for name in (".".join(parts[:end]) for end in range(1, len(parts) + 1)):
                is_own = name.count(".") == len(parts) - 1
                if re.fullmatch(self._indexed.unread, name) or (is_own and found and found[2] != "py"):
                    files[name] = None
                    break
                files[name] = file if is_own else files.get(name, _NO_FILE)
        return iter(files.items())

    def _source(self, wheel: zipfile.ZipFile, name: str, file: zipfile.ZipInfo | None) -> ModuleSource:
        unread = ModuleSource({"": Fact("module", flags=("open", "unread"))})
        if file is None or file is _NO_FILE:
            return ModuleSource({"": Fact("module")}) if file else unread
        try:
            return read_module(
                name,
                wheel.read(file).decode("utf-8-sig", errors="replace"),
                is_package=file.filename.endswith("__init__.py"),
                names_only=bool(re.fullmatch(self._indexed.names_only, name)),
            )
        except SyntaxError:  # A template, or a file for a newer Python.
            return unread


_NO_FILE = zipfile.ZipInfo()
_NO_FILE.CRC = -1


def _expand_stars(name: str, sources: dict[str, ModuleSource], modules: dict[str, ModuleFacts]) -> ModuleFacts:
    if name in modules:
        return modules[name]
    source = sources[name]
    facts = modules[name] = dict(source.facts)
    stars = source.stars
    if source.exports_its_folder:
        inside = (each for each in sources if each.rpartition(".")[0] == name)
        stars = [each for each in inside if sources[each].exports or sources[each].is_lazy]
    for star in (star for star in stars if star.partition(".")[0] not in sys.stdlib_module_names):
        theirs = _expand_stars(star, sources, modules) if star in sources else {"": Fact("module", flags=("open",))}
        exports = sources[star].exports if star in sources else None
        if exports is None and "open" in theirs[""].flags and not (source.is_lazy or ".dummy_" in star):
            facts[""] = Fact("module", flags=("open",))
        for key in exports or [key for key in theirs if key.isidentifier() and not key.startswith("_")]:
            if key not in facts or "open" in facts[key].flags:
                facts[key] = Fact("alias", (f"{star}.{key}",))
    return facts


def _add_assigned(sources: Iterable[ModuleSource], modules: dict[str, ModuleFacts]) -> None:
    """`trainer.logger = ...`, anywhere in the library, gives the class Trainer that attribute."""
    assigned: dict[str, set[str]] = {}
    for receiver, attribute in {pair for source in sources for pair in source.assigned}:
        assigned.setdefault(receiver.replace("_", "").lower(), set()).add(attribute)
    for facts in modules.values():
        for name in [key for key, fact in facts.items() if fact.kind == "class" and "opaque" not in fact.flags]:
            for attribute in assigned.get(name.lower(), ()):
                facts.setdefault(f"{name}.{attribute}", Fact("attribute", flags=("instance",)))
