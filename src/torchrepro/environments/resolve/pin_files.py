"""Read a file of pins in any format, with a remark for each line that is not taken as it stands."""

import platform
import re
from dataclasses import dataclass, field
from pathlib import Path

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version
from yaml import YAMLError

from torchrepro.environments.resolve.pin_formats import Entry, entries_of
from torchrepro.errors import BadInput
from torchrepro.system.console import one_line

_OTHER_PLATFORMS = re.compile(r"pywin32.*|pywinpty|pypiwin32|win32-setctime|appnope|pyobjc.*")


@dataclass
class PinFile:
    path: Path
    python: str | None = None
    """X.Y, where the file says it or its markers leave no doubt."""
    pins: dict[str, Version] = field(default_factory=dict)
    unpinned: set[str] = field(default_factory=set)
    """Packages that it names without a version that we can use."""
    loose: list[Requirement] = field(default_factory=list)
    """Those of them that an index can supply."""
    remarks: list[str] = field(default_factory=list)

    def remark(self, text: str) -> None:
        self.remarks.append(f"{self.path.name}: {text}")


def read_pin_file(path: Path, python: str | None = None) -> PinFile:
    """Markers are read for `python`, or else for the Python that the file is for."""
    try:
        entries = [entry._replace(name=canonicalize_name(entry.name)) for entry in entries_of(path)]
        stated = (re.match(r"3\.\d+", entry.version) for entry in entries if entry.name == "python")
        entries = [entry for entry in entries if entry.name != "python"]
        file = PinFile(path, python or next((match[0] for match in stated if match), None) or _python_of(entries))
        for entry in sorted(entries, key=lambda entry: entry.from_conda):
            _take(entry, file)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, YAMLError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else one_line(str(error))
        raise BadInput(f"{path}: is cut short, or is no list of packages that torchrepro knows: {cause}.") from None
    file.unpinned -= {"", *file.pins}
    if not file.pins:
        raise BadInput(f"{path}: holds no NAME==VERSION. Make it with 'pip freeze'.")
    return file


def _take(entry: Entry, file: PinFile) -> None:
    # An address may hold a password, and reports are made for pasting.
    shown = repr(re.sub(r"://[^/ ]*@", "://", entry.text)[:120])
    if _OTHER_PLATFORMS.fullmatch(entry.name) or not _applies(entry, file.python):
        return file.remark(f"left out {shown}: not for this platform or Python")
    if entry.from_conda and entry.name in file.pins:
        return file.remark(f"left out {shown}: pip installs another over it")
    try:
        version = Version(entry.version)
    except InvalidVersion:
        file.unpinned.add(entry.name)
        file.loose += [Requirement(entry.name + str(Requirement(entry.loose).specifier))] if entry.loose else []
        return file.remark(f"left out {shown}: {'not a version' if entry.version else entry.remark}")
    if version.local or entry.remark:
        file.remark(f"read {shown} as {entry.name} {version.public}{f', but {entry.remark}' * bool(entry.remark)}")
    if file.pins.setdefault(entry.name, Version(version.public)) != Version(version.public):
        raise BadInput(f"{file.path}: has {entry.name} twice, as {file.pins[entry.name]} and {version}.")
    return None


def _applies(entry: Entry, python: str | None) -> bool:
    if not entry.marker or re.search(r"\b(extras?|dependency_groups)\b", entry.marker):
        return True
    setting = {"python_version": python, "python_full_version": f"{python}.99"} if python else {}
    return Marker(entry.marker).evaluate(setting)


def _python_of(entries: list[Entry]) -> str | None:
    """None if ours will do. A file that was exported for another marks torch, or most of its lines, as not for ours."""
    names = {entry.name for entry in entries}

    def fits(python: str | None) -> bool:
        kept = {entry.name for entry in entries if _applies(entry, python)}
        return 2 * len(kept) >= len(names) and "torch" not in names - kept

    ours = int(platform.python_version_tuple()[1])
    nearest = (f"3.{minor}" for minor in sorted(range(7, ours + 5), key=lambda minor: abs(minor - ours)))
    return None if fits(None) else next(filter(fits, nearest), None)
