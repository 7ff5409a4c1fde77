import pandas as pd
import pytest

from evojax_sensory import InputError
from evojax_sensory.reports import paired_difference
from evojax_sensory.studies import Arm, Claim, Expected, Study, run_study
from tests.toys import Peak, files_in


class Climbing(Study):
    """Does selection find the peak?"""

    target: float = 3.0

    def arms(self):
        selected = Arm(Peak(self.target), {"generations": 30, "population": 16, "selection.size": 4})
        return {"selected": selected, "drift": selected.under_drift()}

    def claims(self, results):
        gain, weather = (
            paired_difference(results["selected"].runs, results["drift"].runs, name) for name in ("fitness", "weather")
        )
        return [
            Claim("climbs", "Selection <b>helps</b>.", gain, Expected(above=0), origin="paper"),
            Claim("sinks", "", gain, Expected(below=0)),
            Claim("same-weather", "", weather, Expected(above=-1e-9, below=1e-9)),
            Claim("=fieldwork", "", None, Expected(above=0)),
        ]


def test_a_study_gives_findings_and_extends_and_refuses_another(tmp_path):
    run_study(Climbing(quick=True), tmp_path)
    assert "quick rehearsal" in (tmp_path / "report.html").read_text()
    run_study(Climbing, tmp_path)
    findings = pd.read_csv(tmp_path / "findings.csv")
    assert list(findings) == ["claim", "value", "low", "high", "expected", "verdict"]
    assert findings["verdict"].tolist() == ["reproduced", "not reproduced", "reproduced", "needs data"]
    selected, drift = (pd.read_csv(tmp_path / arm / "runs.csv")["fitness"] for arm in ("selected", "drift"))
    assert (len(drift), findings["value"][0]) == (32, pytest.approx((selected - drift).mean()))
    assert findings["claim"][3] == "'=fieldwork"
    page = (tmp_path / "report.html").read_text()
    assert "&lt;b&gt;helps" in page
    assert "a paper&#39;s result" in page

    before = files_in(tmp_path)
    with pytest.raises(InputError, match=r"target was 3\.0"):
        run_study(Climbing, tmp_path, settings={"target": 2})
    assert files_in(tmp_path) == before
