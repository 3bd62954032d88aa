"""The entries of each format in which people keep their versions."""

import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import yaml
from packaging.requirements import InvalidRequirement, Requirement

from torchrepro.corpus.requirements import pinned_version
from torchrepro.system.files import read_text

_NOT_FROM_AN_INDEX = "installed from an address or a folder"
_UV_GROUPS = ("optional-dependencies", "dev-dependencies")
_CONDA_NAMES = {"pytorch": "torch", "pytorch-cpu": "torch", "pytorch-gpu": "torch", "matplotlib-base": "matplotlib"}


class Entry(NamedTuple):
    text: str
    """As the file has it."""
    name: str = ""
    version: str = ""
    marker: str = ""
    remark: str = ""
    """Without a version, why there is none. With one, what is in doubt about it."""
    from_conda: bool = False
    loose: str = ""
    """A requirement that allows several versions."""


def entries_of(path: Path, including: tuple[Path, ...] = ()) -> Iterator[Entry]:
    """The format is told by the content, as a pipe has no name. A malformed file raises ValueError, or the like."""
    text = read_text(path)
    if re.match(r"\s*(\{|\[\s*[{\]])", text):
        return _json(json.loads(text))
    if re.search(r"(?m)^\[\[packages?\]\]", text):
        return _lock_file(tomllib.loads(text))
    if re.search(r"(?m)^dependencies ?:", text):
        lines = _conda_environment(yaml.load(text, yaml.BaseLoader)["dependencies"])
    else:
        lines = ((line, False) for line in re.sub(r"\\[ \t]*\n", " ", text).splitlines())
    return _lines(lines, path, including)


def _json(document: Any) -> Iterator[Entry]:
    """A results file, or the JSON of `pip list` or `conda list`."""
    if isinstance(document, dict):
        versions = {**document["environment"]["packages"], "python": document["environment"]["python"]}
        document = [{"name": name, "version": version} for name, version in versions.items()]
    for each in document:
        text = f"{each['name']}=={each['version']}"
        if "build_string" in each:
            yield _conda(text, each["name"], each["version"], each["build_string"])
        else:
            yield _pip(f"{each['name']} {each['version']} {each.get('editable_project_location', '')}".strip())


def _lock_file(lock: dict[str, Any]) -> Iterator[Entry]:
    """uv.lock, poetry.lock or pylock.toml."""
    packages = lock.get("package") or lock["packages"]
    # uv.lock has its markers on the edges that lead to a package.
    groups = [group for each in packages for key in _UV_GROUPS for group in each.get(key, {}).values()]
    lists = [*(each.get("dependencies", ()) for each in packages), *groups]
    edges = [edge for each in lists for edge in each if isinstance(edge, dict)]
    for each in packages:
        name, version, source = each["name"], each.get("version", ""), each.get("source", {})
        if not version or {"vcs", "directory", "archive"} & set(each) or not _is_index(source):
            yield Entry(name, name, remark=_NOT_FROM_AN_INDEX)
            continue
        markers = each.get("marker") or each.get("markers") or each.get("resolution-markers")
        markers = markers or [edge.get("marker", "") for edge in edges if edge["name"] == name]
        markers = (
            [markers] if isinstance(markers, str) else [*markers.values()] if isinstance(markers, dict) else markers
        )
        yield Entry(f"{name}=={version}", name, version, " or ".join(f"({m})" for m in markers) if all(markers) else "")


def _is_index(source: dict[str, str]) -> bool:
    return not source or "registry" in source or source.get("type") == "legacy"


def _conda_environment(dependencies: list[Any]) -> Iterator[tuple[str, bool]]:
    for each in dependencies:
        yield from [(each, True)] if isinstance(each, str) else ((line, False) for line in each["pip"])


def _lines(lines: Iterator[tuple[str, bool]], path: Path, including: tuple[Path, ...]) -> Iterator[Entry]:
    for line, is_conda in lines:
        text = re.sub(r"(^|\s)#.*|\s--hash[= ]\S+", "", line).strip()
        if not text or re.fullmatch(r"Package\s+Version.*|[-\s]+|@EXPLICIT", text):
            continue
        included = re.fullmatch(r"(?:-r|--requirement)[\s=]*(.+)", text)
        if included and (other := path.parent / included[1]).is_file():
            yield from () if other.resolve() in including else entries_of(other, (*including, other.resolve()))
        elif match := (
            re.fullmatch(r"(?:\S+::)?([\w.-]+)=(\d[^=\s,|]*)(?:=(\S+))?", text)  # conda list --export
            or re.fullmatch(r"([\w.-]+)\s+(\d\S*)\s+([\w.<>]+)(?:\s+[^\s/]\S*)?", text)  # conda list
            or re.fullmatch(r"\S+/([^/]+)-([^/-]+)-([^/-]+)\.(?:conda|tar\.bz2)(?:#\S+)?", text)  # --explicit
            or (is_conda and re.fullmatch(r"(?:\S+::)?([\w.-]+)\s*(?:==\s*|\s)(\d[\w.!+]*)(?:[= ](\S+))?", text))
        ):
            yield _conda(text, *match.groups(""))
        else:
            entry = _pip(text.rpartition("::")[2] if is_conda else text)
            yield entry._replace(name=_CONDA_NAMES.get(entry.name, entry.name)) if is_conda else entry


def _conda(text: str, name: str, version: str, build: str) -> Entry:
    # Somebody else's package may have the name of conda's `zlib` or `tk` on the index.
    if name != "python" and build and not re.search(r"py|<pip>|^dev_|\*", build):
        return Entry(text, remark="not a Python package")
    name = _CONDA_NAMES.get(name, name)
    if name == "python" or "*" not in version:
        vague = not build and version.count(".") < 2 and "==" not in text and name != "python"
        return Entry(text, name, version, remark=f"conda may have taken any {version}.*" * vague, from_conda=True)
    return Entry(text, name, remark="not an exact version")


def _pip(text: str) -> Entry:
    if listed := re.fullmatch(r"([\w.-]+)\s+(\d\S*)(\s+.+)?", text):  # pip list, with the place of an editable install
        return Entry(text, listed[1], listed[2], remark="an editable install may differ from it" * bool(listed[3]))
    if wheel := re.search(r"([\w.]+)-(\d[^-/]*)-[^/\s]+\.whl", unquote(text)):
        marker = text.partition(" ;")[2].strip()
        return Entry(text, wheel[1], wheel[2], marker, remark="that wheel may differ from the index's")
    if re.match(r"-e|--editable|[./]|[\w+]+://", text):
        name = re.search(r"#egg=([\w.-]+)", text) or re.search(r"(\w[\w.-]*?)(\.git)?(@[^/]*)?/?$", text[2:])
        return Entry(
            text, name[1] if name else "", remark="an editable install" if text[0] == "-" else _NOT_FROM_AN_INDEX
        )
    if text.startswith("-"):
        return Entry(text, remark="an option")
    try:
        need = Requirement(text)
    except InvalidRequirement:
        return Entry(text, re.split(r"[^\w.-]", text)[0], remark="not a requirement")
    version = pinned_version(need) or ""
    remark = "" if version else _NOT_FROM_AN_INDEX if need.url else "not an exact version"
    loose = "" if version or need.url else f"{need.name}{need.specifier}"
    return Entry(text, need.name, version, str(need.marker or ""), remark, loose=loose)
