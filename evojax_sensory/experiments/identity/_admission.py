"""Admits an experiment to a folder: a new one, or one that holds the same experiment, which is resumed or extended."""

from ...engine import Batch
from ..design import Experiment
from ..store import Fingerprints, Folder, Manifest, write_fingerprints
from ._examiner import Examiner
from ._resumption import Inherited, Resumption, require_same_settings
from ._source import source_files
from ._today import Today


class Admission:
    """Making one compares the settings, and `examine` compares what is computed. Only `record` writes.

    Attributes:
        manifest: what the folder will hold.
    """

    def __init__(self, experiment: Experiment, asked: Manifest, folder: Folder) -> None:
        self._task_class = type(experiment.base.task)
        self._folder = folder
        self._stored = folder.stored_manifest()
        if self._stored is None:
            self.manifest = asked
            self._examiner = Examiner(folder, asked)
        else:
            require_same_settings(self._stored, asked, folder)
            self.manifest = asked.continuing(self._stored)
            self._examiner = Examiner(folder, self._stored)
        self._today = Today(experiment, self._examiner)

    @property
    def is_current(self) -> bool:
        """False if another process has started or extended the experiment since."""
        return self._folder.stored_manifest() in (self._stored, self.manifest)

    def examine(self, batches: list[Batch], inherited: Inherited) -> None:
        """Refuse if any cell would compute anything else than it did."""
        if self._stored is not None:
            resumption = Resumption(self._folder, self._stored, self.manifest, self._examiner, self._today)
            resumption.require_same_computation(batches, inherited)

    def record(self) -> None:
        """Write down what the experiment is. The caller is the folder's sole writer."""
        # Probes are still compared with the code that the animals first had, so the folder must keep that code.
        stored_code = self._examiner.stored_code
        probing_code = {name: stored_code.get(name, digest) for name, digest in self._today.probing_code.items()}
        is_first_to_probe = any(name not in stored_code for name in probing_code)
        needs_source = is_first_to_probe or not self._folder.source_path.exists()
        fingerprints = Fingerprints(
            self._examiner.environment,
            cells=self._today.fingerprints,
            own_code=self._today.evolving_code | probing_code,
        )
        source = source_files(self._task_class) if needs_source else {}

        # Whatever may fail has been done by now, so that a failure leaves the folder as it was.
        if self.manifest != self._stored or not self._examiner.stored:
            self._folder.write_manifest(self.manifest)
        if fingerprints not in self._examiner.stored:
            write_fingerprints(fingerprints, self._folder)
        self._folder.keep_source(source)
