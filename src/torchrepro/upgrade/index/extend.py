"""Add to the index the releases that it lacks."""

import datetime
import gc
import io
import zipfile
from pathlib import Path

import requests
from packaging.version import Version
from pypi_simple import DistributionPackage
from requests.adapters import HTTPAdapter, Retry

from torchrepro.environments.resolve.index_pages import files_of
from torchrepro.environments.resolve.releases import releases
from torchrepro.errors import MachineFault
from torchrepro.system.console import tell
from torchrepro.system.files import write_bytes
from torchrepro.upgrade.index.history import History, HistoryWriter, path_of
from torchrepro.upgrade.index.wheels import WheelReader

_SINCE = datetime.date(2019, 12, 1)
"""So that the first release of 2020 has one before it."""


def extend(distribution: str, folder: Path) -> list[str]:
    """The releases that were added."""
    path = path_of(distribution, folder)
    known = History(path)
    wheels = {release: file for release, file in wheels_of(distribution).items() if release not in known.releases}
    if not wheels:
        return []
    writer, reader = HistoryWriter(known, list(wheels)), WheelReader(distribution)
    for release, file in wheels.items():
        tell(f"Reading {distribution} {release}.")
        with download(file) as wheel:
            writer.add(release, reader.read(wheel))
        gc.collect()  # griffe's objects form cycles.
    write_bytes(path, writer.to_bytes())
    return list(wheels)


def wheels_of(distribution: str) -> dict[str, DistributionPackage]:
    """The smallest wheel of each release. Those of torch differ only in their compiled parts."""
    wanted = [
        each for each in releases(distribution) if not each.version.is_prerelease and (each.date or _SINCE) >= _SINCE
    ]
    files = sorted(
        (each for each in files_of(distribution) if each.package_type == "wheel"), key=lambda f: -(f.size or 0)
    )
    smallest = {Version(file.version or "0"): file for file in files}
    return {str(each.version): smallest[each.version] for each in wanted if each.version in smallest}


def download(file: DistributionPackage) -> zipfile.ZipFile:
    with requests.Session() as session:
        session.mount("https://", HTTPAdapter(max_retries=Retry(3, backoff_factor=1, status_forcelist=(429, 502, 503))))
        try:
            response = session.get(file.url, timeout=120)
            response.raise_for_status()
            return zipfile.ZipFile(io.BytesIO(response.content))
        except (OSError, zipfile.BadZipFile) as error:
            raise MachineFault(f"{file.filename} could not be downloaded ({type(error).__name__}).") from None
