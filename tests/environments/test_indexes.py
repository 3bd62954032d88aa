"""A company's index, and a user's own settings for uv and pip: real uv, against real servers."""

import os
import ssl
import subprocess
from datetime import date

import pytest
import trustme
from conftest import PYTHON
from local_index import LocalIndex, wheel
from packaging.requirements import Requirement
from uv import find_uv_bin

from torchrepro.corpus.spec import Spec
from torchrepro.environments.index_settings import access, keeping_pages, pip_index
from torchrepro.environments.resolve import releases
from torchrepro.environments.resolve import uv_compile as locks
from torchrepro.environments.resolve.by_date import first_day_of, resolve_holding_pins
from torchrepro.environments.resolve.uv_compile import ANY_DATE, Impossible, resolve
from torchrepro.errors import BadInput, MachineFault

PAST = date(2020, 7, 1)
LOGIN = "me:s3cret/é"
QUOTED = "me:s3cret%2F%C3%A9"


@pytest.fixture
def configure(tmp_path, monkeypatch):
    """A user with no settings yet. Writes a file under their home, or sets variables."""
    for name in list(os.environ):
        if name.upper().startswith(("UV_", "PIP_", "XDG_", "SSL_", "NETRC")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)

    def configure(text=None, file=".config/uv/uv.toml", **variables):
        if text is not None:
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).write_text(text)
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))

    configure(HOME=tmp_path, TORCHREPRO_CACHE=tmp_path / "cache", VIRTUAL_ENV=tmp_path / "venv", UV_HTTP_RETRIES=0)
    configure("", "system/uv/uv.toml", XDG_CONFIG_DIRS=tmp_path / "system")
    monkeypatch.chdir(tmp_path)
    locks._tell_once.cache_clear()
    releases._releases.cache_clear()
    return configure


@pytest.fixture
def public(configure):
    """Where all requests go that no setting sends elsewhere."""
    with LocalIndex() as index:
        index.publish("setuptools", "1.0", "2000-01-01")
        index.publish("lib", "1.0", "2020-01-01", requires=["dep"])
        for version, day in {"1.0": "2019-01-01", "2.0": "2020-06-01", "3.0": "2022-01-01"}.items():
            index.publish("dep", version, day)
        index.publish("dep", "2.1rc1", "2020-06-02")
        configure(UV_DEFAULT_INDEX=index.url)
        yield index


def pins(*needs, on=PAST, **options):
    found = resolve(Spec(python=PYTHON, date=on), map(Requirement, needs), **options).pins
    return {name: version for name, version in found.items() if name != "setuptools"}


def assert_both_reach(name="own", versions=("1.0",)):
    """We list what uv resolves."""
    assert [str(each.version) for each in releases.releases(name)] == list(versions)
    assert pins(name, on=None)[name] == versions[-1]


def private(**options):
    index = LocalIndex(**options)
    index.publish("own", "1.0", "2020-01-01")
    return index


def forget_times(index, *names):
    for name in names or index.projects:
        for file in index.projects[name]:
            del file["upload-time"]


@pytest.mark.parametrize(
    "setting",
    [
        'resolution = "lowest"',
        'prerelease = "allow"',
        'exclude-newer-package = { dep = "2019-06-01T00:00:00Z" }',
        'constraint-dependencies = ["dep<2"]',
        'override-dependencies = ["dep==1.0"]',
        "offline = true",
        'required-version = "<0.1"',
        '[[dependency-metadata]]\nname = "lib"',
        "[pip]\nno-deps = true",
        "[pip]\nemit-index-url = true",
        '[pip]\nno-emit-package = ["dep"]',
        '[[index]]\nurl = "URL"\nexclude-newer = false',
    ],
)
def test_no_setting_changes_the_versions(configure, public, setting):
    configure(setting.replace("URL", public.url))
    assert pins("lib") == {"lib": "1.0", "dep": "2.0"}


@pytest.mark.parametrize("file", ["system/uv/uv.toml", "named.toml", "uv.toml", "pyproject.toml"])
def test_nor_does_any_other_file(configure, public, file):
    table = "[tool.uv]\n" * (file == "pyproject.toml")
    configure(f'{table}resolution = "lowest"\noverride-dependencies = ["dep==1.0"]', file)
    configure(**{"UV_CONFIG_FILE": file} if file == "named.toml" else {})
    assert pins("lib") == {"lib": "1.0", "dep": "2.0"}


def test_nor_what_a_lock_installs(scratch, locked, tmp_path):
    (settings := tmp_path / "uv.toml").write_text('exclude-newer = "2001-01-01"\n[pip]\ntarget = "elsewhere"')
    (scratch.root / "pyproject.toml").write_text("[malformed")
    done = scratch.cli("matrix", UV_CONFIG_FILE=str(settings))
    assert done.returncode == 0, done.text


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('index-url = "http://me:s3cret@127.0.0.1', "uv.toml: uv's settings are not valid TOML"),
        ('index = "http://me:s3cret@127.0.0.1"', "uv.toml: index: "),
        ('[[index]]\nname = "a"', "index.0.url"),
        ("pip = 1", "uv.toml: pip: "),
        ('index-strategy = "best"', "unknown variant `best`"),
        ('index-url = "http://me:s3cret@127.0.0.1:x/"', "invalid port"),
    ],
)
def test_a_malformed_file_is_named_and_its_password_is_not(configure, public, text, says):
    configure(text)
    with pytest.raises(BadInput, match=says) as raised:
        pins("lib")
    assert "s3cret" not in str(raised.value)


@pytest.mark.parametrize(
    "text", ['[pip]\nextra-index-url = ["URL"]', 'extra-index-url = ["URL"]', '[[index]]\nurl = "URL"']
)
@pytest.mark.parametrize("file", [".config/uv/uv.toml", "system/uv/uv.toml"])
def test_an_extra_index(configure, public, text, file):
    with private() as index:
        configure(text.replace("URL", index.url), file)
        assert_both_reach()


def test_the_users_indexes_come_before_the_systems(configure, public, monkeypatch):
    monkeypatch.delenv("UV_DEFAULT_INDEX")
    with private() as index:
        index.publish("setuptools", "1.0", "2000-01-01")
        entry = '[[index]]\nname = "a"\nurl = "{}"\ndefault = true'
        configure(entry.format(index.url))
        configure(entry.format(public.url), "system/uv/uv.toml")
        assert_both_reach()
    assert public.requests == []


@pytest.mark.parametrize(
    ("head", "tail", "versions"),
    [("", "", ["1.0"]), ("", "explicit = true", ["2.0"]), ('index-strategy = "unsafe-best-match"', "", ["1.0", "2.0"])],
)
def test_a_package_that_is_on_two_indexes(configure, public, head, tail, versions):
    public.publish("own", "2.0", "2020-01-01")
    with private() as index:
        configure(f'{head}\n[[index]]\nname = "a"\nurl = "{index.url}"\n{tail}')
        assert_both_reach("own", versions)


@pytest.mark.parametrize(
    "text", ['find-links = ["own"]', '[[index]]\nurl = "./own"\nformat = "flat"', '[[index]]\nurl = "."', None]
)
def test_a_relative_folder(configure, public, tmp_path, text, capsys):
    name, data = wheel("own", "1.0", "", [])
    configure(f'<a href="{name}">{name}</a>', ".config/uv/own/index.html")
    (tmp_path / ".config/uv/own" / name).write_bytes(data)
    configure(text, **{} if text else {"UV_FIND_LINKS": ".config/uv/own"})
    assert_both_reach()
    assert pins("own") == {"own": "1.0"}
    assert "of another date" in capsys.readouterr().err


@pytest.mark.parametrize("way", ["named", "named in a variable", "address", "netrc", "uv auth", "keyring"])
def test_credentials(configure, public, tmp_path, way):
    user, password = LOGIN.split(":")
    named = {"UV_INDEX_MY_CO_USERNAME": user, "UV_INDEX_MY_CO_PASSWORD": password}
    with private(login=LOGIN) as index:
        configure(UV_INDEX=index.url)
        if way == "named":
            configure(f'[[index]]\nname = "my-co"\nurl = "{index.url}"\nauthenticate = "always"', **named)
            del os.environ["UV_INDEX"]
        elif way == "named in a variable":
            configure(UV_INDEX=f"my-co={index.url}", **named)
        elif way == "address":
            configure("machine 127.0.0.1 login old password stale", ".netrc")
            configure(UV_INDEX=index.url.replace("//", f"//{QUOTED}@"))
        elif way == "netrc":
            configure(f"machine 127.0.0.1 login {user} password {password}", ".netrc")
        elif way == "uv auth":
            subprocess.run([find_uv_bin(), "auth", "login", index.url, "-u", user, "--password", password], check=True)
        else:
            configure(f"#!/bin/sh\necho {password}", "bin/keyring", PATH=f"{tmp_path}/bin:{os.environ['PATH']}")
            (tmp_path / "bin/keyring").chmod(0o755)
            configure('keyring-provider = "subprocess"', UV_INDEX=index.url.replace("//", f"//{user}@"))
        assert_both_reach()


@pytest.mark.parametrize("status", [401, 403])
def test_a_refusal_is_never_impossible(configure, public, status):
    public.before_answer = lambda path: status
    configure(UV_DEFAULT_INDEX=public.url.replace("//", f"//{QUOTED}@"))
    for ask in (releases.releases, pins):
        with pytest.raises(MachineFault, match="credentials") as raised:
            ask("lib")
        assert "s3cret" not in str(raised.value)


def test_an_ignored_error_code(configure, public):
    with private() as index:
        index.before_answer = lambda path: 403
        configure(f'[[index]]\nurl = "{index.url}"\nignore-error-codes = [403]')
        assert_both_reach("lib")
        with pytest.raises(Impossible):
            pins("lib==9")


@pytest.mark.parametrize("way", ["SSL_CERT_FILE", "SSL_CERT_DIR", "UV_INSECURE_HOST", "allow-insecure-host", None])
def test_a_private_authority(configure, public, way):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with private(tls=tls) as index:
        configure(authority.cert_pem.bytes().decode(), "certs/ca.pem", UV_INDEX=index.url)
        values = {"SSL_CERT_FILE": "certs/ca.pem", "SSL_CERT_DIR": "certs", "UV_INSECURE_HOST": "127.0.0.1"}
        if way in values:
            configure(**{way: values[way]})
        else:
            configure(f'allow-insecure-host = ["127.0.0.1:{index.server.server_port if way else 1}"]')
        if way:
            return assert_both_reach()
        for ask, says in ((releases.releases, "SSL_CERT_FILE"), (pins, "certificate")):
            with pytest.raises(MachineFault, match=says):
                ask("own")
        return None


@pytest.mark.parametrize("file", [".config/pip/pip.conf", ".pip/pip.conf", "venv/pip.conf", "named.conf"])
@pytest.mark.parametrize("key", ["index-url", "index_url"])
def test_pips_index(configure, public, monkeypatch, file, key):
    monkeypatch.delenv("UV_DEFAULT_INDEX")
    configure(f"[install]\nindex-url = {public.url}/outranked", "system/pip/pip.conf")
    configure(f"[install]\n{key} = {public.url}", file, PIP_CONFIG_FILE="named.conf")
    assert pip_index() == public.url
    assert_both_reach("lib")
    configure(PIP_CONFIG_FILE=os.devnull)
    assert pip_index() is None


def test_a_malformed_pip_conf_is_not_passed_over(configure):
    configure("index-url = http://me:s3cret@127.0.0.1", ".pip/pip.conf")
    with pytest.raises(BadInput, match=r"pip\.conf: pip's settings cannot be read \(\w+\)\. Mend"):
        pip_index()


def test_without_times_today_and_exact_pins_work(public, capsys):
    forget_times(public)
    assert pins("lib", on=locks.today()) == {"lib": "1.0", "dep": "3.0"}
    assert pins("lib", "dep==1.0", later={"lib": ANY_DATE, "dep": ANY_DATE}) == {"lib": "1.0", "dep": "1.0"}
    assert pins("lib==1.0", "dep==2.0") == {"lib": "1.0", "dep": "2.0"}
    assert "dep" not in capsys.readouterr().err


def test_without_times_a_date_is_refused(public):
    forget_times(public)
    with pytest.raises(MachineFault, match="gives no upload times"):
        pins("lib")


def test_the_date_holds_for_the_packages_that_have_times(public, capsys):
    public.publish("own", "1.0", "2019-01-01")
    public.publish("own", "2.0", "2020-01-01", requires=["bare", "dep"])
    public.publish("bare", "1.0", None)
    public.publish("dep", "0.1", None)
    # uv by itself falls back on own 1.0, which is of another date.
    assert pins("own") == {"own": "2.0", "bare": "1.0", "dep": "2.0"}
    assert "lacks upload times for bare," in capsys.readouterr().err
    with pytest.raises(Impossible):
        pins("own", "dep>=4")
    public.publish("lib", "1.1", None)
    assert pins("lib")["lib"] == "1.0"
    assert "lacks upload times for lib," in capsys.readouterr().err


def test_a_pin_with_no_time_takes_the_dependencies_that_it_needs(public):
    public.publish("own", "1.0", None, requires=["dep>=3"])
    needs = [Requirement("own==1.0"), Requirement("lib==1.0")]
    assert resolve_holding_pins(Spec(python=PYTHON, date=first_day_of(needs)), needs).pins["dep"] == "3.0"
    assert first_day_of([Requirement("own"), Requirement("lib")]) is None


def test_the_commands_on_an_index_without_times(scratch, index, locked):
    forget_times(index)
    assert scratch.cli("matrix").returncode == 0
    python = ("--python-version", PYTHON)
    assert scratch.run(where=("--with", "toylib==1.0", "--as-of", "today", *python)).returncode == 0
    (scratch.root / "script.py").write_text("import toylib; toylib.add()")
    for name, version in {"old": "2.0", "new": "1.0"}.items():
        (scratch.root / f"{name}.txt").write_text(f"toylib=={version}\ntoydep==2.0\n")
    done = scratch.cli("bisect", "script.py", "--old", "old.txt", "--new", "new.txt", *python, corpus=False)
    assert (done.returncode, "toylib" in done.stdout) == (0, True), done.text
    days = ("--with", "toylib", "--since", "2020-02-01", "--until", "2021-02-01", *python)
    scratch.refuses("bisect", "script.py", *days, says="gives no upload times", code=3, corpus=False)


def test_the_pages_of_an_index_that_is_named_are_not_kept(configure):
    """People publish to their own, and install from it at once."""
    configure('[[index]]\nurl = "http://localhost/extra"', PIP_CONFIG_FILE=os.devnull)
    assert [(each.default, bool(each.cache_control)) for each in keeping_pages(access()).index] == [
        (False, False),
        (True, True),
    ]
    configure(PIP_INDEX_URL="http://localhost/own")
    assert keeping_pages(access()) == access()
    configure('[[index]]\nurl = "http://localhost/own"\ndefault = true')
    assert keeping_pages(access()) == access()
    configure("", UV_DEFAULT_INDEX="http://localhost/own")
    assert keeping_pages(access()) == access()
