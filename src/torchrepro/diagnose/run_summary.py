"""What `diagnose -- COMMAND` has to say of a run."""

from collections.abc import Collection, Iterator

from torchrepro.compare.record import NO_STEP
from torchrepro.corpus.cases import Case
from torchrepro.corpus.libraries import SHOWN
from torchrepro.corpus.outcomes import Kind
from torchrepro.corpus.symptoms import SymptomName
from torchrepro.diagnose.advice import Advice, Diagnosis, advise
from torchrepro.diagnose.installed import UsersVersions
from torchrepro.diagnose.observe import ObservedRun
from torchrepro.diagnose.observer.facts import Facts
from torchrepro.diagnose.run_cases import RunCases
from torchrepro.diagnose.source_lines import as_typed, code_at, split_place
from torchrepro.diagnose.symptoms.catalogue import TOPICS, signs_in
from torchrepro.diagnose.symptoms.symptom import Sign, Symptom
from torchrepro.diagnose.symptoms.weights import flattening_wrappers, without_gradient
from torchrepro.errors import Exit
from torchrepro.system.console import first_few
from torchrepro.system.documents import Record

_NO_TORCH = "The command's Python has no torch. Name the virtualenv in which you train with --python PATH."


class Finding(Record):
    symptom: SymptomName
    step: int
    names: list[str]
    text: str
    rank: int | None
    file: str | None
    line: int | None
    code: str | None
    advice: str
    cases: list[Advice]


class RunSummary(Diagnosis):
    """What it has of a diagnosis is about the command's error."""

    findings: list[Finding]
    """What is wrong in any ordinary training."""
    may_be_meant: list[Finding]
    steps: int
    stopped: bool
    outcome: Kind
    message: str
    versions: dict[str, str]
    checked: list[SymptomName]
    remarks: list[str]

    @property
    def exit_code(self) -> Exit:
        if self.findings or (self.outcome != Kind.OK and (self.matches or self.api_changes)):
            return Exit.CHANGED
        return Exit.AS_EXPECTED if self.steps and self.outcome == Kind.OK else Exit.COULD_NOT_RUN


def summarise(run: ObservedRun, cases: Collection[Case]) -> RunSummary:
    versions, trainers = UsersVersions(run.environment.versions), [each for each in run.processes if not each.worker]
    on_rank = [each for each in trainers if each.rank == run.outcome.rank] or trainers
    facts = max(on_rank, key=lambda each: (len(each.steps), each.passes), default=None)
    known = RunCases(cases, versions, facts)
    lacks_torch = run.outcome.message == "ModuleNotFoundError: No module named 'torch'"
    has_error = run.outcome.kind != Kind.OK and not lacks_torch
    error = known.for_error(run.outcome, run.output) if has_error else advise([], versions)
    found = [(sign.is_certain, _finding(symptom, sign, known)) for symptom, sign in signs_in(run.processes)]
    steps = len(facts.steps) if facts else 0
    unused = _unused_topics(facts) if facts and steps else TOPICS.keys()
    return RunSummary(
        **dict(error),
        findings=[each for is_certain, each in found if is_certain],
        may_be_meant=[each for is_certain, each in found if not is_certain],
        steps=steps,
        stopped=any(each.is_stopped for each in trainers),
        outcome=run.outcome.kind,
        message=run.outcome.message,
        versions={name: run.environment.versions[name] for name in SHOWN if _is_in_use(name, run, facts)},
        checked=[each.name for topic, symptoms in TOPICS.items() if topic not in unused for each in symptoms],
        remarks=[
            *[_NO_TORCH] * lacks_torch,
            *[NO_STEP] * (not steps and run.outcome.kind == Kind.OK and not any(certain for certain, _ in found)),
            *(_remarks(facts, any(each.names for _, each in found)) if facts and run.outcome.kind == Kind.OK else ()),
        ],
    )


def _is_in_use(library: str, run: ObservedRun, facts: Facts | None) -> bool:
    imported = ("python", *(facts.libraries if facts else ()))
    return library in run.environment.versions and any(name.endswith(library) for name in imported)


def _finding(symptom: Symptom, sign: Sign, known: RunCases) -> Finding:
    file, line = split_place(sign.at.place)
    return Finding(
        symptom=symptom.name,
        step=sign.at.step,
        names=sign.at.names,
        text=sign.text,
        rank=sign.rank,
        file=as_typed(file) if file else None,
        line=line or None,
        code=code_at(sign.at.place) or None,
        advice=symptom.advice,
        cases=known.for_symptom(symptom.name, " ".join([sign.text, *sign.at.names])),
    )


def _unused_topics(facts: Facts) -> set[str]:
    is_flattened = bool(flattening_wrappers(facts))
    unused = {"data": not facts.loaders, "schedules": not facts.schedulers, "ranks": facts.ranks == 1}
    unused |= {"gradients": is_flattened, "optimizers": is_flattened}
    return {topic for topic, is_unused in unused.items() if is_unused}


def _remarks(facts: Facts, has_named_weights: bool) -> Iterator[str]:
    for wrapper in flattening_wrappers(facts):
        yield f"{wrapper} keeps the weights and gradients outside the model, so those were not checked."
    if facts.is_compiled:
        yield "The layers and losses inside compiled code were not seen."
    idle = [name for name in without_gradient(facts) if facts.weights[name].is_held]
    if idle and facts.steps and not has_named_weights:
        yield f"These got no gradient, as an unused head or an expert with no token would not: {first_few(idle)}."
    if facts.schedulers and facts.steps and not any(each.steps for each in facts.schedulers):
        yield f"{facts.schedulers[-1].kind} was not stepped in these steps, so its schedule was not seen."
    if facts.skipped_steps:
        yield f"A GradScaler skipped {facts.skipped_steps} of the steps that it was asked for. Those are not counted."
