"""Tell why a loss differs: by its data, by random numbers, by a layer, or by how it is worked out from the outputs."""

import enum
import math

from torchrepro.compare import inputs, outputs
from torchrepro.compare.findings import Findings, ProcessPair, StepPair
from torchrepro.compare.outputs import Parting
from torchrepro.compare.tolerance import norm


class DataState(enum.Enum):
    SAME = enum.auto()
    REPLACED = enum.auto()
    """It differed, and the model was given the old run's."""
    OTHER = enum.auto()


class LossCauses:
    """For one rank."""

    def __init__(self, processes: ProcessPair, findings: Findings, by_loaders: bool) -> None:
        self._processes, self._findings, self._by_loaders = processes, findings, by_loaders
        self._tolerance = findings.tolerance

    def compare_data(self, pair: StepPair, parting: Parting | None, is_judged: bool) -> DataState:
        findings, state, found = self._findings, DataState.SAME, None
        is_shifted = pair.old.random != pair.new.random
        if self._by_loaders:
            found = inputs.loaded_difference(pair, self._batches(pair), self._tolerance, if_aligned=False)
        loaded = [data for batch in pair.old.batches for data in batch.values()]
        for position, (old, new) in enumerate(inputs.shared_passes(pair)):
            names = inputs.differing(old.inputs, new.inputs, self._tolerance)
            if names:
                state = DataState.REPLACED if new.has_old_data and state != DataState.OTHER else DataState.OTHER
            # A later pass may be given what an earlier one computed, as a discriminator or a recurrent layer is.
            has_parted = findings.of("loss", "randomness") or (parting and parting.position < position)
            if (position or pair.number) and (has_parted or not is_judged):
                names = [name for name in names if old.inputs[name] in loaded or not old.inputs[name].summary]
            if names and not found:
                is_shifted = old.random != new.random if old.random is not None else is_shifted
                found = inputs.data_difference(pair, names, old.inputs, new.inputs, is_shifted)
        if found and not findings.of("steps"):
            if is_shifted and findings.of("initial_weights", "parameters", "randomness", "mode"):
                findings.hides_data = True
            else:
                findings.add(found)
        return state

    def compare_loss(
        self, pair: StepPair, parting: Parting | None, gradients_differ: bool, is_replaced: bool
    ) -> float | None:
        """Returns the factor that the loss puts on the gradients, or None where it would explain any gradient."""
        findings = self._findings
        has_own_labels = is_replaced and not _is_all_from_passes(pair)
        loss_differs = self._tolerance.exceeds("loss", outputs.loss_gap(pair))
        if not loss_differs and not (parting and gradients_differ):
            return None if has_own_labels and gradients_differ else 1
        factor = outputs.common_factor(pair, self._tolerance) if loss_differs else None
        if factor is None and (parting.drew if parting else outputs.drew_after_layers(pair)):
            self._note_randomness(pair, parting)
        elif factor is None and parting:
            if is_replaced and any(inputs.one_sided_inputs(pair)):
                findings.unjudged.add(pair.number)
            elif not self._follows_zero_start(parting):
                findings.add(outputs.input_difference(pair) or outputs.output_difference(pair, parting))
        elif has_own_labels:
            findings.unjudged.add(pair.number)
        else:
            labels = inputs.loaded_difference(pair, self._batches(pair), self._tolerance, if_aligned=True)
            is_by_labels = labels and not (self._by_loaders or is_replaced or factor)
            findings.add(labels if is_by_labels else outputs.loss_difference(pair, factor))
            return factor
        return None

    def _note_randomness(self, pair: StepPair, parting: Parting | None) -> None:
        is_effect = not parting or parting.was_shifted
        if is_effect and self._findings.of("initial_weights", "parameters", "data", "mode", "steps"):
            self._findings.unjudged.add(pair.number)
        elif not (is_effect and self._findings.hides_data):
            self._findings.add(outputs.randomness_difference(pair, parting))

    def _batches(self, pair: StepPair) -> list[list[inputs.Batch]]:
        """Each side's, up to this step."""
        return [[batch for step in side.steps[: pair.number + 1] for batch in step.batches] for side in self._processes]

    def _follows_zero_start(self, parting: Parting) -> bool:
        """A changed adapter that starts at zero shows in its gradient first, and in its output a step later."""
        start = self._processes.old.weights
        zeros = [name for each in self._findings.of("gradient") for name in each.names if not norm(start[name].initial)]
        inner = [name.removeprefix(f"{parting.name}.") for name in start if name.startswith(f"{parting.name}.")]
        around = parting.name if any("." in name for name in inner) else parting.name.rpartition(".")[0]
        prefix = f"{around}." if around else ""
        return any(name.startswith(prefix) and start[name].shape for name in zeros if not name.endswith(".bias"))


def _is_all_from_passes(pair: StepPair) -> bool:
    """Whether all the loss comes from passes whose data was replaced. Code around them has the run's own labels."""
    passes = inputs.shared_passes(pair)
    ratio = sum(old.loss for old, _ in passes if old.loss is not None) / (pair.old.loss or math.inf)
    is_whole = math.isfinite(ratio) and math.isclose(ratio, round(ratio) or 1, rel_tol=0.01)
    return is_whole and all(old.counts == new.counts for old, new in passes) and not any(inputs.one_sided_inputs(pair))
