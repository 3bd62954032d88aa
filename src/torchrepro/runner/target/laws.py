"""List subjects, or try some laws on one subject, in this process."""

from __future__ import annotations

import importlib
import json
import os
import sys
import tempfile
import traceback
from typing import Any

from . import protocol, script
from .event_log import EventLog

NOT_LISTED = "these versions have no such subject"


def attempt(request: protocol.Message, events: EventLog) -> protocol.Message:
    """Each law's outcome is noted at once, so that a crash in a later one does not lose it."""
    try:
        evidence = importlib.import_module("fixtures.evidence")
        subjects = dict(getattr(importlib.import_module(request["listing"]), request["kind"])())
        laws = [importlib.import_module(module).law for module in request["laws"]]
        if request.get("fault"):
            module, function = request["fault"]
            getattr(importlib.import_module(module), function)()
    except BaseException as error:
        message = f"the law or its subjects could not be loaded: {script.describe(error)}"
        return {"kind": "error", "message": message, "traceback": traceback.format_exc(), "on_import": True}
    if not laws:
        return {"kind": "ok", "message": "", "subjects": [str(name) for name in subjects]}
    name = next((name for name in subjects if str(name) == request["subject"]), None)
    if name is None:
        return {"kind": "skipped", "message": NOT_LISTED}
    scratch, pid = os.getcwd(), os.getpid()
    for law in laws:
        account = _try(law, subjects[name], evidence, tempfile.mkdtemp(dir=scratch))
        if os.getpid() != pid:  # A fork of the law's came back here.
            return account
        # For a case this is a fault of ours. Among hundreds of subjects, some cannot be built or have nothing to check.
        events.write({"outcomes": {**account, "kind": "skipped"} if account.pop("cannot_judge", 0) else account})
    return {"kind": "ok", "message": ""}


def _try(law: Any, subject: Any, evidence: Any, folder: str) -> protocol.Message:
    os.chdir(folder)
    tempfile.tempdir = os.environ["TMPDIR"] = folder
    failures = os.path.join(folder, evidence.FAILURES)
    open(failures, "w").close()
    evidence.passed_checks.clear()
    try:
        law(subject)
    except BaseException as error:
        error.with_traceback(error.__traceback__ and error.__traceback__.tb_next)  # Without this frame.
        account = dict(evidence.account_of(error))
    else:
        with open(failures) as file:
            noted = file.readline()
        if not (noted or evidence.passed_checks):
            return {"kind": "error", "message": "the law returned without running a check"}
        account = json.loads(noted) if noted else {"kind": "ok", "message": ""}
    finally:
        sys.stdout.flush()
    return {**account, "cannot_judge": account["kind"] == "error"}
