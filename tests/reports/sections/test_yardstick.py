from evojax_sensory import Yardstick, load
from evojax_sensory.experiments.design import design_experiment
from evojax_sensory.experiments.run import Runner
from evojax_sensory.reports.sections import yardstick_tables, yardstick_warnings
from tests.toys import Peak


class Measured(Peak):
    ideal: float = 0.0

    def yardstick(self, stimuli, key):
        return Yardstick(ideal=self.ideal, blind=-100.0)


def test_cells_whose_labels_are_alike_are_each_tabled_and_checked(tmp_path):
    cells = [{"ideal": -50.0}, {"target": -50.0}]
    Runner(design_experiment(Measured, cells=cells, generations=1, population=4, replicates=4), tmp_path).run()
    results = load(tmp_path)
    (table,) = yardstick_tables(results)
    assert [row[table.header.index("ideal")] for row in table.rows] == ["-50", "0"]
    (warning,) = yardstick_warnings(results)
    assert "beat the ideal" in warning
