"""List the files of a package as uv would find them: uv has no command that does."""

import base64
import json
import os
import re
import shutil
import ssl
import subprocess
import tempfile
import warnings
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import requests
from packaging.utils import canonicalize_name
from pypi_simple import ACCEPT_JSON_PREFERRED, DistributionPackage, ProjectPage, UnsupportedContentTypeError
from requests.adapters import HTTPAdapter, Retry
from requests.utils import get_netrc_auth, should_bypass_proxies

from torchrepro.corpus.libraries import BY_DISTRIBUTION
from torchrepro.environments.index_settings import Access, Index, access, find_links, host, indexes, is_set
from torchrepro.environments.uv import run_uv
from torchrepro.errors import BadInput, MachineFault, suggest

_PASSING = (429, 500, 502, 503, 504)


def _setting(name: str, default: int) -> int:
    text = os.environ.get(name, "")
    return int(text) if text.isdecimal() else default


def files_of(name: str) -> list[DistributionPackage]:
    settings = access()
    from_all = (os.environ.get("UV_INDEX_STRATEGY") or settings.index_strategy) != "first-index"
    files: list[DistributionPackage] = []
    for index in indexes():
        if from_all or not files:
            files += _on(index, name, settings, (401, 403) * from_all)
    if files := files + [file for index in find_links() for file in _on(index, name, settings)]:
        return files
    near = suggest(name, BY_DISTRIBUTION)
    hint = near if near.startswith("Did") else "If it is on an index of your own, name that in UV_INDEX."
    raise BadInput(f"The package index has no package {name!r}. {hint}")


def _on(index: Index, name: str, settings: Access, ignored: tuple[int, ...] = ()) -> list[DistributionPackage]:
    timeout, is_flat = _setting("UV_HTTP_TIMEOUT", 30) or 30, index.format == "flat"
    url = index.url if is_flat else f"{index.url.rstrip('/')}/{name}/"
    try:
        if url.startswith(("http://", "https://")):
            response = _get(url, index, settings, timeout)
            if response.status_code in (404, *ignored, *index.ignore_error_codes):
                return []
            response.raise_for_status()
            page = ProjectPage.from_response(response, name)
        else:
            page = ProjectPage.from_html(name, _local_page(Path(unquote(urlsplit(url).path)), is_flat))
    except (OSError, ValueError, UnsupportedContentTypeError) as error:  # Those of requests are OSErrors.
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"HTTP {status}" if status else type(error).__name__
        cause = f"no answer in {timeout} seconds" if "timed out" in str(error) else cause
        hints = {"HTTP 401": "your credentials", "HTTP 403": "your credentials, or the index's ignore-error-codes"}
        hint = (hints | {"SSLError": "SSL_CERT_FILE"}).get(cause, "the network and your index settings")
        raise MachineFault(
            f"The package index at {host(index.url)} did not list {name} ({cause}). Check {hint}."
        ) from None
    return [file for file in page.packages if not is_flat or canonicalize_name(file.project or "") == name]


def _local_page(path: Path, is_flat: bool) -> str:
    if is_flat and path.is_dir():
        return "".join(f'<a href="{quote(file.name)}">{file.name}</a>' for file in path.iterdir())
    page = path if is_flat else path / "index.html"
    return page.read_text() if page.exists() else ""


def _get(url: str, index: Index, settings: Access, timeout: int) -> requests.Response:
    # Retry-After may ask for hours.
    retry = Retry(
        _setting("UV_HTTP_RETRIES", 3),
        backoff_factor=1,
        status_forcelist=_PASSING,
        respect_retry_after_header=False,
        raise_on_status=False,
    )
    proxies = {"http": settings.http_proxy, "https": settings.https_proxy}
    direct = should_bypass_proxies(url, ",".join(settings.no_proxy) or None)
    with requests.Session() as session, tempfile.NamedTemporaryFile(buffering=0) as bundle:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        has_own = url.startswith("https") and bundle.write(_certificates(settings))
        get = partial(
            session.get,
            url,
            timeout=timeout,
            verify=not _is_insecure(url, settings) and (bundle.name if has_own else True),
            cert=os.environ.get("SSL_CLIENT_CERT") or None,
            proxies={scheme: proxy for scheme, proxy in proxies.items() if proxy and not direct},
        )
        session.headers["Accept"] = ACCEPT_JSON_PREFERRED
        # Left to itself, requests would put netrc before the address.
        session.auth = lambda request: request
        user, password = _credentials(index)
        response = get(headers=_basic(user, password))
        if response.status_code in (401, 403, 404) and not password and (stored := _stored(index, user, settings)):
            return get(headers=stored)
        return response


def _certificates(settings: Access) -> bytes:
    files = [Path(os.environ.get("SSL_CERT_FILE", ""))]
    files += [
        file for folder in os.environ.get("SSL_CERT_DIR", "").split(":") if folder for file in Path(folder).glob("*")
    ]
    if settings.native_tls or settings.system_certs or is_set("UV_NATIVE_TLS") or is_set("UV_SYSTEM_CERTS"):
        files += [Path(ssl.get_default_verify_paths().cafile or "")]
    readable = {file.resolve() for file in files if os.path.isfile(file) and os.access(file, os.R_OK)}
    # Each once: a system's folder repeats its bundle, and loading them is slow.
    found = re.findall(rb"-----BEGIN CERTIFICATE[^.]*?END CERTIFICATE-----", b"".join(map(Path.read_bytes, readable)))
    return b"\n".join(set(found))


def _is_insecure(url: str, settings: Access) -> bool:
    asked = urlsplit(url)
    for text in (*os.environ.get("UV_INSECURE_HOST", "").split(), *settings.allow_insecure_host):
        given = urlsplit(text if "://" in text else f"{asked.scheme}://{text}")
        is_same = (given.scheme, given.hostname) == (asked.scheme, asked.hostname) and given.port in (None, asked.port)
        if text == "*" or is_same:
            warnings.filterwarnings("ignore", "Unverified HTTPS request")  # The user asked for it.
            return True
    return False


def _credentials(index: Index) -> tuple[str, str]:
    prefix, address = f"UV_INDEX_{re.sub(r'[^A-Z0-9]', '_', (index.name or '').upper())}", urlsplit(index.url)
    named = os.environ.get(f"{prefix}_USERNAME", ""), os.environ.get(f"{prefix}_PASSWORD", "")
    user, password = named if any(named) else (unquote(address.username or ""), unquote(address.password or ""))
    netrc = None if password else get_netrc_auth(index.url)
    return netrc if netrc and user in ("", netrc[0]) else (user, password)


def _stored(index: Index, user: str, settings: Access) -> dict[str, str]:
    """What `uv auth login` or a keyring holds."""
    url = re.sub("//[^/]*@", "//", index.url)
    answer = run_uv("auth", "helper", "--protocol=bazel", "get", stdin=json.dumps({"uri": url}))
    if answer.returncode == 0 and (headers := json.loads(answer.stdout)["headers"]):
        return {key: values[0] for key, values in headers.items()}
    provider = os.environ.get("UV_KEYRING_PROVIDER") or settings.keyring_provider
    for service in (url, host(url)) if user and provider == "subprocess" and shutil.which("keyring") else ():
        if password := subprocess.run(["keyring", "get", service, user], capture_output=True, text=True).stdout.strip():
            return _basic(user, password)
    return {}


def _basic(user: str, password: str) -> dict[str, str]:
    token = base64.b64encode(f"{user}:{password}".encode()).decode()
    return {"Authorization": f"Basic {token}"} if user or password else {}
