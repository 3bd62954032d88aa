"""Walk two recordings step by step, and keep the differences that are causes, not effects.

A step goes from weights and batches to outputs, the loss, gradients and the update. What differs at one stage explains
what differs at the later ones, unless the new run was put back on the old run's track in between.
"""

from dataclasses import replace

from torchrepro.compare import gradients, inputs, length, outputs, updates, weights
from torchrepro.compare.findings import KINDS, Findings, ProcessPair, StepPair
from torchrepro.compare.loss_causes import DataState, LossCauses
from torchrepro.compare.recording import Recording
from torchrepro.compare.tolerance import Tolerance, epsilon


def find_differences(old: Recording, new: Recording, tolerance: Tolerance, *, by_loaders: bool = False) -> Findings:
    """`by_loaders` is for a new run whose loaders gave the old run's batches: its own show only in their notes."""
    findings, limit = Findings(tolerance), min(old.recorded.step_limit, new.recorded.step_limit)
    theirs = {(process.number, process.rank): process for process in new.processes}
    pairs = [
        ProcessPair(process, weights.with_old_names(process, theirs[process.number, process.rank]))
        for process in old.processes
        if (process.number, process.rank) in theirs
    ]
    ending, offset = length.outcome_difference(old, new), 0
    for number in sorted({pair.old.number for pair in pairs}):
        ranks = [pair for pair in pairs if pair.old.number == number]
        known = set(findings.by_identity)
        _Walk(ranks, findings, by_loaders).run()
        if not ending:
            length.note_length(ranks[0], findings, limit)
        for identity in findings.by_identity.keys() - known:  # Steps count on from the process before.
            findings.by_identity[identity] = replace(found := findings.by_identity[identity], step=found.step + offset)
        offset += len(ranks[0].old.steps)
    findings.add(ending or length.process_difference(old, new))
    return findings


class _Walk:
    """Over the ranks of one training process. They share their gradients, and so their effects."""

    def __init__(self, ranks: list[ProcessPair], findings: Findings, by_loaders: bool) -> None:
        self._ranks, self._findings, self._tolerance = ranks, findings, findings.tolerance
        self._loss_causes = [LossCauses(processes, findings, by_loaders) for processes in ranks]
        self._updates = updates.UpdateCheck(findings)
        self._explained: set[str] = set()
        """Weights that only one side has or trains, or that have another shape."""
        self._late_steps: set[int] = set()
        """In which other weights were used before they could be set to the old run's."""
        self._is_other_model = False
        self._unexplained: list[StepPair] = []
        """The first rank's steps in which the losses could not be compared."""
        self._factors: list[float | None] = [1] * len(ranks)
        """For each rank, by what its latest loss multiplies the gradients. None where it explains any gradient."""

    def run(self) -> None:
        self._compare_start()
        for number in range(min(len(side.steps) for pair in self._ranks for side in pair)):
            pairs = [StepPair(number, old.rank, old.steps[number], new.steps[number]) for old, new in self._ranks]
            self._compare_step(pairs)
        self._findings.add(outputs.scale_difference(self._unexplained, self._tolerance))

    def _compare_start(self) -> None:
        for pair in self._ranks:
            for each in weights.parameter_differences(pair):
                self._findings.add(each)
                if each.aspect == "set":
                    self._explained, self._is_other_model = self._explained | set(each.names), True
            initial = weights.initial_difference(pair)
            if not initial:
                continue
            for weight in (pair.new.weights[name] for name in initial.names):
                self._is_other_model |= not weight.is_set
                self._late_steps |= {weight.step} if weight.is_late else set()
            # Another set of parameters takes other random numbers, and so moves the values of those that follow.
            if not (self._explained and "about the same size" in initial.text):
                self._findings.add(initial)

    def _compare_step(self, pairs: list[StepPair]) -> None:
        """A step is *judged* for as long as its stages have had the same to work on in both runs."""
        number, findings = pairs[0].number, self._findings
        on_track = all(pair.new.on_track for pair in pairs)
        has_parted = not on_track and bool(findings.of(*KINDS) or findings.hides_data)
        self._tolerance.begin_step(self._epsilon(pairs), on_track=on_track)
        is_judged = not (has_parted or self._is_other_model or number in self._late_steps)
        is_judged &= on_track or not any(step.is_iterative for step in self._ranks[0].old.steps[:number])
        for processes, pair in zip(self._ranks, pairs, strict=True):
            self._compare_weights(processes, pair, has_parted)
            is_judged &= self._compare_modes(pair, on_track)

        shares = [self._gradient_shares(pair) for pair in pairs]
        differing = [gradients.beyond_rounding(each, self._tolerance) if is_judged else list(each) for each in shares]
        is_judged = self._compare_forward(pairs, differing, is_judged)

        factors = set(self._factors)
        for processes, pair, each, names, own in zip(self._ranks, pairs, shares, differing, self._factors, strict=True):
            gradients.note_distances(pair, each, findings)
            if not has_parted:
                factor = own if None not in factors and (len(factors) == 1 or not names) else None
                gradients.note_differences(pair, each, names, factor, findings, is_whole=not self._explained)
            may_judge = on_track or (is_judged and not findings.of(*KINDS))
            self._updates.note_differences(processes, pair, self._explained, may_judge=may_judge)
        if not is_judged:
            findings.unjudged.add(number)
        if None in factors:
            self._unexplained.append(pairs[0])

    def _epsilon(self, pairs: list[StepPair]) -> float:
        passes = (each for pair in pairs for side in (pair.old, pair.new) for each in side.passes.values())
        trained = (each for pair in self._ranks for side in pair for each in side.weights.values() if each.trainable)
        return epsilon(*(each.precision for each in passes), *(each.dtype for each in trained))

    def _compare_weights(self, processes: ProcessPair, pair: StepPair, has_parted: bool) -> None:
        if not has_parted:
            self._findings.add(weights.moved_difference(processes, pair, self._findings))
        if trainable := weights.trainable_difference(processes, pair):
            self._findings.add(trainable)
            self._explained |= set(trainable.names)

    def _compare_modes(self, pair: StepPair, on_track: bool) -> bool:
        """Whether the new run computed in the old run's modes. On its track, it is switched to train or eval."""
        modes = list(inputs.mode_differences(pair))
        has_other_dtype = ("parameters", "dtype") in self._findings.by_identity
        self._findings.add(*(mode for mode in modes if mode.aspect == "train" or not has_other_dtype))
        return all(on_track and mode.aspect == "train" for mode in modes)

    def _gradient_shares(self, pair: StepPair) -> dict[str, float]:
        held = updates.settings_by_weight(pair.old).keys() & updates.settings_by_weight(pair.new).keys()
        names = [name for name in {**pair.old.gradients, **pair.new.gradients} if name in held - self._explained]
        return gradients.gradient_shares(pair.old.gradients, pair.new.gradients, names)

    def _compare_forward(self, pairs: list[StepPair], differing: list[list[str]], is_judged: bool) -> bool:
        """`differing` are each rank's gradients that differ. Returns whether the step is still judged."""
        partings = [outputs.first_parting(pair, self._findings) if is_judged else None for pair in pairs]
        # Gradients that agree may have been summed over other backward passes, which means nothing.
        windows = [pair for pair in pairs if len(pair.old.losses) != len(pair.new.losses) and any(differing)]
        if windows and (is_judged or len(pairs[0].old.passes) != len(pairs[0].new.passes)):
            self._findings.add(length.window_difference(windows[0]))
        ranks = list(zip(self._loss_causes, pairs, partings, strict=True))
        data = [causes.compare_data(pair, parting, is_judged) for causes, pair, parting in ranks]
        is_judged &= not windows and DataState.OTHER not in data
        is_replaced = DataState.REPLACED in data
        for rank, (causes, pair, parting) in enumerate(ranks):
            # A second optimizer may use the same passes as the first.
            if any(side.losses or side.passes for side in (pair.old, pair.new)):
                self._factors[rank] = (
                    causes.compare_loss(pair, parting, bool(differing[rank]), is_replaced) if is_judged else None
                )
        return is_judged
