"""How the user reaches package indexes. All else in their uv.toml is left out, as it could give other versions."""

import configparser
import os
import sys
import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from torchrepro.errors import BadInput
from torchrepro.system.files import read_text, user_path

_PUBLIC_HEADERS = {"api": "max-age=600", "files": "max-age=365000000, immutable"}


class _Table(BaseModel):
    model_config = ConfigDict(alias_generator=lambda name: name.replace("_", "-"), frozen=True, defer_build=True)


class Index(_Table):
    url: str
    name: str | None = None
    default: bool = False
    explicit: bool = False
    format: str = "simple"
    authenticate: str | None = None
    ignore_error_codes: tuple[int, ...] = ()
    artifact_base_url: str | None = None
    cache_control: dict[str, str] | None = None


class Access(_Table):
    """The keys of uv.toml that we pass on."""

    index: list[Index] = []
    index_url: str | None = None
    extra_index_url: list[str] = []
    find_links: list[str] = []
    no_index: bool = False
    index_strategy: str = "first-index"
    keyring_provider: str | None = None
    native_tls: bool = False
    system_certs: bool = False
    allow_insecure_host: list[str] = []
    http_proxy: str | None = None
    https_proxy: str | None = None
    no_proxy: list[str] = []
    concurrent_downloads: int | None = None


def access() -> Access:
    """Merged as uv does it: [pip] before the top level, and within each the user's file before the system's."""
    files = [(path, _read_toml(path)) for path in _uv_files()]
    tables = [(path, table.get("pip", {})) for path, table in files] + files
    merged: dict[str, Any] = {}
    for path, table in tables:
        for key, value in _allowed(path, table).items():
            merged[key] = merged.get(key, []) + value if isinstance(value, list) else merged.get(key, value)
    # In one file, uv refuses a second default, and a name that comes twice.
    kept: list[dict[str, Any]] = []
    for entry in merged.get("index", []):
        if not any(entry.get(key) and entry[key] == other.get(key) for other in kept for key in ("name", "default")):
            kept.append(entry)
    has_default = _listed("UV_DEFAULT_INDEX", "UV_INDEX_URL") or any(entry.get("default") for entry in kept)
    if not (has_default or merged.get("index-url")):
        merged["index-url"] = pip_index()
    return Access.model_validate(merged | {"index": kept})


def pip_index() -> str | None:
    """uv does not read pip's settings, but users expect them to hold. pip may be absent, and is slow to ask."""
    if url := os.environ.get("PIP_INDEX_URL"):
        return _anchored(url, Path.cwd())
    named = os.environ.get("PIP_CONFIG_FILE", "")
    user = [] if os.path.exists(named) else [Path.home() / ".pip", _user_folder() / "pip"]
    prefix = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX") or sys.prefix
    folders = [*_system_folders("pip"), Path("/etc"), *user, Path(prefix)]
    files = [*(folder / "pip.conf" for folder in folders), Path(named)]
    settings = configparser.RawConfigParser()
    settings.optionxform = lambda key: key.lower().replace("_", "-").removeprefix("--")  # type: ignore[method-assign,assignment]
    for path in files * (named != os.devnull):
        try:
            settings.read(path)
        except (configparser.Error, UnicodeDecodeError) as error:  # Its text would quote the line, password and all.
            raise BadInput(f"{path}: pip's settings cannot be read ({type(error).__name__}). Mend the file.") from None
    url = settings.get("install", "index-url", fallback="") or settings.get("global", "index-url", fallback="")
    return _anchored(url.strip(), Path.cwd()) if url else None


def indexes() -> list[Index]:
    """In uv's order: a package comes from the first index that has it."""
    from pypi_simple import PYPI_SIMPLE_ENDPOINT  # Slow to import, and not needed with a lock.

    settings = access()

    def entry(text: str) -> Index:
        name, _, url = text.partition("=")
        given = Index(url=url, name=name) if url and "/" not in name else Index(url=text)
        return next((each for each in settings.index if each.name == text), given)

    extra = [*map(entry, _listed("UV_INDEX", "UV_EXTRA_INDEX_URL"))]
    extra += [each for each in settings.index if not (each.default or each.explicit)]
    extra += [Index(url=url) for url in settings.extra_index_url]
    defaults = [*map(entry, _listed("UV_DEFAULT_INDEX", "UV_INDEX_URL")), *(e for e in settings.index if e.default)]
    defaults += [Index(url=settings.index_url or PYPI_SIMPLE_ENDPOINT)]
    return [] if settings.no_index else [*extra, defaults[0]]


def keeping_pages(settings: Access) -> Access:
    """The public index lets its pages be kept for ten minutes. A proxy may drop that header, so say it again.

    Without it, each resolve fetches every page anew, and takes ten times as long. An index that is named is left alone.
    """
    from pypi_simple import PYPI_SIMPLE_ENDPOINT

    is_named = settings.index_url or _listed("UV_DEFAULT_INDEX", "UV_INDEX_URL")
    if is_named or settings.no_index or any(each.default for each in settings.index):
        return settings
    public = {"url": PYPI_SIMPLE_ENDPOINT.rstrip("/"), "default": True, "cache-control": _PUBLIC_HEADERS}
    return settings.model_copy(update={"index": [*settings.index, Index.model_validate(public)]})


def find_links() -> list[Index]:
    """Folders or pages of files, which uv offers beside those of any index."""
    urls = [*filter(None, os.environ.get("UV_FIND_LINKS", "").split(",")), *access().find_links]
    return [Index(url=url, format="flat") for url in urls]


def host(url: str) -> str:
    """An index as it may be shown: its address can hold a password."""
    return url.split("//", 1)[-1].rpartition("@")[2].partition("/")[0] or url


def _uv_files() -> list[Path]:
    if named := os.environ.get("UV_CONFIG_FILE"):
        return [user_path(named)] * (named != os.devnull)
    places = [folder / "uv.toml" for folder in (*_system_folders("uv"), Path("/etc/uv"))]
    system = [path for path in places if os.path.isfile(path)]
    files = [_user_folder() / "uv/uv.toml", *system[: not is_set("UV_NO_SYSTEM_CONFIG")]]
    return [] if is_set("UV_NO_CONFIG") else [path for path in files if os.path.isfile(path)]


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path}: uv's settings are not valid TOML: {error}. Mend the file.") from None


def _allowed(path: Path, table: object) -> dict[str, Any]:
    try:
        allowed = Access.model_validate(table).model_dump(mode="json", by_alias=True, exclude_unset=True)
    except ValidationError as error:
        first = error.errors()[0]
        raise BadInput(f"{path}: {'.'.join(map(str, first['loc'])) or 'pip'}: {first['msg']}. Mend the file.") from None
    # uv reads a relative path from the folder of the file that gives it.
    for entry in allowed.get("index", []):
        entry["url"] = _anchored(entry["url"], path.parent)
    for key in allowed.keys() & {"extra-index-url", "find-links"}:
        allowed[key] = [_anchored(url, path.parent) for url in allowed[key]]
    if url := allowed.get("index-url"):
        allowed["index-url"] = _anchored(url, path.parent)
    return allowed


def _anchored(url: str, folder: Path) -> str:
    return url if ":" in url.partition("/")[0] else str(folder / url)


def _user_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _system_folders(tool: str) -> list[Path]:
    return [Path(folder, tool) for folder in (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":") if folder]


def _listed(*variables: str) -> list[str]:
    return [word for variable in variables for word in os.environ.get(variable, "").split()]


def is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "true", "yes", "on", "y", "t")
