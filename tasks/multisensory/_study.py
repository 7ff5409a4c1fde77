"""The study `multisensory`. Each claim states its hypothesis, and then the statistic that tests it."""

from collections.abc import Mapping, Sequence

import equinox as eqx
import jax
import jax.random as jr
import numpy as np
import pandas as pd
from jaxtyping import Float

from evojax_sensory import Illustration, Results, setting
from evojax_sensory.reports import mean_estimate, paired_difference
from evojax_sensory.studies import POSITIVE, Arm, Claim, Study, once_for_results

from ._experiments import FAINT, LEVELS, Corrupted, Curves, Examination, Size, examine, grow_large
from ._figures import activity_surfaces, corruption_curves, labelled_patches
from ._hierarchy import ARCHITECTURES, Architecture

_TITLES: dict[Architecture, str] = {"muson": "MuSON", "feedback": "With feedback", "sumsom": "SumSOM"}

# Places in `LEVELS`.
_INTACT = 0
_HEAVY = slice(3, 5)  # 0.6 and 0.8
_ALL_NOISE = -1


class MultisensoryStudy(Study):
    """Do joined maps make perception more robust, and quicker? (Gustafsson, Papliński and Jantvik)"""

    large_side: int = setting(36, "units along each side of the maps in which nothing evolves", ge=2, le=128)
    large_steps: int = setting(3000, "pairs that they learn from", ge=1, le=1_000_000)

    def arms(self) -> Mapping[str, Arm]:
        usual = {"generations": 2} if self.quick else {}
        return {"evolved": Arm("multisensory", usual, sweep={"architecture": ARCHITECTURES})}

    def claims(self, results: Mapping[str, Results]) -> Sequence[Claim]:
        found = self._examinations(results)
        return [
            *_of_muson(found["muson"]),
            *_of_feedback(found["feedback"]),
            *_of_sumsom(found["sumsom"], found["feedback"]),
            _against_the_intact_sense(found["muson"]),
            *_of_evolution(results["evolved"]),
        ]

    def report_tables(self, results: Mapping[str, Results]) -> Mapping[str, pd.DataFrame]:
        rows = []
        for architecture, examination in self._examinations(results).items():
            for map_name, curves in examination.accuracy.items():
                for (replicate, row, column), accuracy in np.ndenumerate(curves):
                    corrupted = Corrupted(row).name.lower()
                    level = round(float(LEVELS[column]), 2)
                    rows.append((architecture, map_name, replicate, corrupted, level, accuracy))
        columns = ["architecture", "map", "replicate", "corrupted", "level", "accuracy"]
        return {"accuracy": pd.DataFrame(rows, columns=columns)}

    def report_figures(self, results: Mapping[str, Results]) -> Sequence[Illustration]:
        task = results["evolved"].task()
        mind, lifetime = eqx.filter_jit(grow_large)(task, "sumsom", self._size(), jr.key(self.seed))

        found = self._examinations(results)
        joint_maps = {title: found[architecture].accuracy["joint"] for architecture, title in _TITLES.items()}
        alone = found["muson"].accuracy
        curves = corruption_curves(joint_maps, alone["image"], alone["sound"])
        return [
            labelled_patches(mind, task.label_names),
            activity_surfaces(mind, lifetime.tests, task.label_names),
            curves._replace(caption=f"{curves.caption} Means with 95 % intervals. {task.account}"),
        ]

    def _size(self) -> Size:
        if self.quick:
            return Size(side=min(12, self.large_side), steps=min(500, self.large_steps))
        return Size(self.large_side, self.large_steps)

    def _examinations(self, results: Mapping[str, Results]) -> dict[Architecture, Examination]:
        return _examine_all(results["evolved"], self._size(), self.seed)


@once_for_results
def _examine_all(results: Results, size: Size, seed: int) -> dict[Architecture, Examination]:
    """A large mind of each architecture for each replicate, stacked on a first axis. Nothing evolves in them."""
    task = results.task()
    keys = jr.split(jr.key(seed), results.manifest.numbering.replicates)
    found = {}
    for architecture in ARCHITECTURES:
        by_replicate = [examine(task, architecture, size, key) for key in keys]
        found[architecture] = jax.tree.map(lambda *rows: np.stack(rows), *by_replicate)
    return found


def _at(curves: Curves, corrupted: Corrupted, levels: int | slice) -> Float[np.ndarray, " runs"]:
    """Each run's accuracy at one level of corruption, or its mean over several."""
    accuracies = np.asarray(curves)[:, corrupted, levels]
    return np.asarray(accuracies.reshape(len(curves), -1).mean(axis=1))


def _with_either_corrupted(curves: Curves, levels: int | slice) -> Float[np.ndarray, " runs"]:
    """The mean of that with the picture corrupted and with the sound corrupted."""
    return np.asarray((_at(curves, Corrupted.IMAGE, levels) + _at(curves, Corrupted.SOUND, levels)) / 2)


def _senses_alone(examination: Examination, levels: int | slice) -> Float[np.ndarray, " runs"]:
    """The mean accuracy of the two senses' own maps, when each is corrupted so much."""
    of_images = _at(examination.accuracy["image"], Corrupted.IMAGE, levels)
    of_sounds = _at(examination.accuracy["sound"], Corrupted.SOUND, levels)
    return np.asarray((of_images + of_sounds) / 2)


def _of_muson(muson: Examination) -> list[Claim]:
    jointly = _with_either_corrupted(muson.accuracy["joint"], _HEAVY)
    return [
        Claim(
            "similar-stimuli-adjoin",
            "Labels that look or sound alike lie side by side in a map. The correlation between how unlike two "
            "labels' stimuli are and how far apart their patches lie, minus the same with shuffled labels; the mean "
            "of both senses.",
            mean_estimate((muson.order.image.excess + muson.order.sound.excess) / 2),
            POSITIVE,
            origin="paper",
        ),
        Claim(
            "bimodal-more-robust",
            "Two senses together do better than a corrupted sense alone. With 60 or 80 % of one sense corrupted, the "
            "accuracy of a MuSON's joint map minus that of the corrupted sense's map.",
            mean_estimate(jointly - _senses_alone(muson, _HEAVY)),
            POSITIVE,
            origin="paper",
        ),
    ]


def _of_feedback(feedback: Examination) -> list[Claim]:
    recoded_order = feedback.order.recoded
    assert recoded_order is not None  # only a MuSON lacks that map
    repair = feedback.accuracy["recoded"] - feedback.accuracy["sound"]
    return [
        Claim(
            "recoded-map-matches",
            "The re-coded map is ordered like the sound map. The correlation of the distances between its patches "
            "with those in the sound map, minus their correlation with those in the picture map.",
            mean_estimate(recoded_order.excess),
            POSITIVE,
            origin="paper",
        ),
        Claim(
            "feedback-repairs-phonemes",
            "Through feedback, an intact picture repairs a corrupted sound. With 60 or 80 % of the sound corrupted, "
            "the re-coded map's accuracy minus the sound map's.",
            mean_estimate(_at(repair, Corrupted.SOUND, _HEAVY)),
            POSITIVE,
            origin="paper",
        ),
    ]


def _of_sumsom(sumsom: Examination, feedback: Examination) -> list[Claim]:
    advantage = sumsom.accuracy["joint"] - feedback.accuracy["joint"]
    loops = sumsom.congruence.loops
    return [
        Claim(
            "activity-weighting-helps",
            "It helps to weight each sense by its activity when one is unrecognisable. With one sense all noise, a "
            "SumSOM's accuracy minus that of plain coordinates with feedback.",
            mean_estimate(_with_either_corrupted(advantage, _ALL_NOISE)),
            POSITIVE,
        ),
        Claim(
            "congruent-settles-faster",
            "A SumSOM settles sooner when picture and sound agree. Its loops on incongruent pairs minus its loops on "
            "congruent ones.",
            mean_estimate(loops.control - loops.value),
            POSITIVE,
        ),
        Claim(
            "congruent-detected-fainter",
            "A faint pair is easier to detect when picture and sound agree. The area under the ROC for telling pairs "
            f"that are {FAINT:.0%} noise from pure noise, by a SumSOM's activity: congruent minus incongruent.",
            mean_estimate(sumsom.congruence.detection.excess),
            POSITIVE,
        ),
    ]


def _against_the_intact_sense(muson: Examination) -> Claim:
    jointly = _with_either_corrupted(muson.accuracy["joint"], _HEAVY)
    return Claim(
        "bimodal-against-intact-sense",
        "Do two senses also do better than the intact one alone? With 60 or 80 % of one sense corrupted, the accuracy "
        "of a MuSON's joint map minus that of the intact sense's map.",
        mean_estimate(jointly - _senses_alone(muson, _INTACT)),
    )


def _of_evolution(results: Results) -> list[Claim]:
    muson, feedback, sumsom = results.runs_by_cell()
    return [
        Claim(
            "evolved-feedback-pays",
            "Does feedback earn its cost when maps evolve? Evolved fitness with feedback minus a MuSON's.",
            paired_difference(feedback, muson, "fitness"),
        ),
        Claim(
            "evolved-sumsom-pays",
            "Does a SumSOM earn its cost when maps evolve? Its evolved fitness minus a MuSON's.",
            paired_difference(sumsom, muson, "fitness"),
        ),
    ]
