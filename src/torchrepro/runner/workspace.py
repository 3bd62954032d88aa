"""The private folder of one run, and the interpreters that are started in it."""

import contextlib
import os
import signal
import socket
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from torchrepro.corpus.cases import Corpus
from torchrepro.corpus.outcomes import Device
from torchrepro.environments.cache.integrity import require_unchanged
from torchrepro.environments.environment import Environment
from torchrepro.errors import CouldNotRun
from torchrepro.runner.preloads import Preloads
from torchrepro.runner.settings import Limits
from torchrepro.runner.target import protocol
from torchrepro.runner.variables import target_variables
from torchrepro.system.console import tell
from torchrepro.system.subprocesses import ending_with_us, is_linux
from torchrepro.system.tempdirs import scratch_folder

_START = Path(__file__).parent / "target" / "start.py"


@dataclass
class Workspace:
    """It can be pickled, so that the workers of pytest-xdist share the one server."""

    folder: Path
    environment: Environment
    imported: list[str] = field(default_factory=list)
    """What the forked variants of this run have had to import, which the server can do for those that follow."""
    seconds: dict[str, float] = field(default_factory=dict)
    """How long each process took."""
    trace: Callable[[Sequence[str], protocol.Message], None] | None = None
    """If it is given, cells are traced, and it gets their ids and the reply of their process."""
    _connections: set[socket.socket] = field(default_factory=set)
    _is_stopped: bool = False

    @property
    def code(self) -> Path:
        """The one folder that the target's path gains."""
        return self.folder / "code"

    @property
    def log(self) -> Path:
        return self.folder / "target.log"

    @property
    def turn(self) -> Path:
        """A script that runs in turn goes past its first imports only once this exists."""
        return self.folder / "turn"

    @property
    def _address(self) -> str:
        return str(self.folder / "server")

    def variables(self, *, gpus: bool, device: Device = Device.CPU) -> dict[str, str]:
        """`gpus` lets the target see them, and `device` is where the fixtures put their toys."""
        return target_variables(self.folder, gpus=gpus, device=device, lightning=self.environment.lightning)

    def note(self, process: str, cells: Sequence[str], reply: protocol.Message) -> None:
        self.seconds[process] = reply.get("seconds", 0)
        if self.trace:
            self.trace(cells, reply)

    @contextlib.contextmanager
    def server(self, ahead: Iterable[str], limits: Limits) -> Iterator[None]:
        """It starts at once to import what the cases named in `ahead` will need."""
        if not is_linux():
            yield
            return
        modules = dict.fromkeys(module for case_id in ahead for module in Preloads(self.environment, case_id).read())
        request = {"preload": list(modules), "only_preload": True, "limits": asdict(limits), "trace": bool(self.trace)}
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(self._address)
            listener.listen(socket.SOMAXCONN)
            process = self._start("server", listener, self.variables(gpus=False), ending_with_us())
        with process:
            try:
                with contextlib.suppress(OSError), self.fork() as connection:
                    connection.sendall(protocol.encode(request))
                yield
                if process.poll() is not None:
                    tell(f"{self.environment.name}: the fork server died, so later variants ran in fresh interpreters.")
            finally:
                # Its supervisors live on until they have cleaned up, which they do once their connection closes.
                process.kill()

    @contextlib.contextmanager
    def fork(self) -> Iterator[socket.socket]:
        """A connection to a supervisor forked from the server."""
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(self._address)
            with self._stoppable(connection):
                yield connection

    @contextlib.contextmanager
    def fresh(self, variables: dict[str, str]) -> Iterator[socket.socket]:
        """A connection to a supervisor in a new interpreter."""
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                process = self._start("supervisor", theirs, variables)
            with process:
                try:
                    with self._stoppable(ours):
                        yield ours
                finally:
                    ours.close()
                    try:
                        process.wait(10)
                    except subprocess.TimeoutExpired:
                        os.killpg(process.pid, signal.SIGKILL)

    def stop(self) -> None:
        """End what other threads are running here, and refuse more. A supervisor cleans up once its connection ends."""
        self._is_stopped = True
        for connection in list(self._connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    @contextlib.contextmanager
    def _stoppable(self, connection: socket.socket) -> Iterator[None]:
        self._connections.add(connection)
        try:
            if self._is_stopped:
                raise CouldNotRun("The run was stopped.")
            yield
        finally:
            self._connections.remove(connection)

    def _start(
        self,
        role: str,
        connection: socket.socket,
        variables: dict[str, str],
        prepare: Callable[[], object] | None = None,
    ) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            return subprocess.Popen(
                [self.environment.executable, _START, role, str(connection.fileno()), self.code],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[connection.fileno()],
                cwd=self.folder,
                env=variables,
                # Ctrl-C is for the host, which then ends these in good order.
                start_new_session=True,
                preexec_fn=prepare,
            )


@contextlib.contextmanager
def empty_workspace(environment: Environment) -> Iterator[Workspace]:
    # A DataLoader's workers meet at a socket some 64 bytes further down, and hang if its path passes 107.
    place = None if len(os.fsencode(os.path.realpath(tempfile.gettempdir()))) <= 40 else "/tmp"
    with scratch_folder(place) as folder:
        yield Workspace(folder, environment)


@contextlib.contextmanager
def open_workspace(corpus: Corpus, environment: Environment) -> Iterator[Workspace]:
    """On leaving, it raises if the environment's files have changed, as no outcome can then be trusted."""
    with empty_workspace(environment) as workspace:
        # Copies, so that an edit during the run changes nothing and a read-only install gets bytecode.
        # As regular packages, our `cases` and `laws` win over any others of those names in the environment.
        packages = {"cases.__init__": ""} | ({"laws.__init__": ""} if corpus.law_folders else {})
        for module, source in (corpus.modules | corpus.law_modules | packages).items():
            copy = workspace.code / f"{module.replace('.', '/')}.py"
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(source, encoding="utf-8")
        yield workspace
    require_unchanged(environment)


@contextlib.contextmanager
def served_workspace(corpus: Corpus, environment: Environment) -> Iterator[Workspace]:
    with open_workspace(corpus, environment) as workspace, workspace.server((), Limits()):
        yield workspace
