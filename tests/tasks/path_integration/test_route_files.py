import numpy as np
import pytest

from evojax_sensory import InputError
from evojax_sensory_tasks.path_integration import PathIntegration
from evojax_sensory_tasks.path_integration._routes import as_route

TASK = PathIntegration()


@pytest.mark.parametrize(
    "text",
    [
        "X (mm);Y (cm)\n0;0\n0;0\n1000;0\n1000;0\n1000;50",
        "x,y,time_s\n12,6,3\n10,5,0\n12,5,1.5\n12,5,1.5",
        "ant,route,x,y\na,1,0,0\n,,NA,0\n,,2,0\n,,2,1\nb,1,0,0\n,,1,1",
        "Frame,Time,x,y\n2,0,2,1\n0,0,0,0\n1,0,2,0",
        "id,POSITION_X,POSITION_Y,POSITION_T,TRACK_ID\n7,2,1,9,a\n8,0,0,1,a\n9,2,0,5,a",
        "time,x,y\n1:00:05 PM,2,1\n12:59:59 PM,2,0\n11:30:00 AM,0,0",
        "time;x;y\n10:00,5;2;1\n9:59,5;2;0\n0:01;0;0",
        "timestamp,x,y\n2024-06-01T00:30:00Z,2,1\n2024-06-01T02:10:00+02:00,2,0\n2024-05-31 23:59:00,0,0",
        "Date,Time,x,y\n01/06/2024,00:02:00,2,1\n01/06/2024,00:01:00,2,0\n31/05/2024,23:59:00,0,0",
        "timestamp;x;y\n1-Jun-24 9:00;2;1\nMay 31, 2024 10:00;2;0\n31 May 2024 9:59;0;0",
        "ant,x,y\nAnt 1,0,0\nant1,2,0\nANT 1,2,1",
        "ant,x,y\nna,0,0\nna,2,0\nna,2,1\nnone,0,0\nnone,5,5",
    ],
)
@pytest.mark.filterwarnings("ignore::evojax_sensory.Notice")
def test_units_repeats_order_and_gaps_leave_a_route_the_same(tmp_path, text):
    path = tmp_path / "route.csv"
    path.write_text(text)
    expected = as_route(np.array([[0, 0], [2, 0], [2, 1]]) / np.sqrt(5), 0.025)
    np.testing.assert_allclose(TASK.read_probe(path)[0].strides, expected.strides, atol=1e-9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,step\n0,0\n1,1", "no column y"),
        ("x,y\n0,0\n1,1\n0,0", "ends where it began"),
        ("route,x,y\n1,0,0\n1,1,1\n2,5,5", "from line 4: the route has only one point"),
        ("x,y,step\n0,0,0\n1,1,1\n3,3,0\n4,4,1", "second place for step 0"),
        ("ant,x,y\na,0,0\na,1,1\n,-9,-9", "lines 4 have no ant"),
        ("GPS_time,x,y\n2,1,1\n1,0,0", "column 'GPS_time'. If it orders the rows"),
        ("time,x,y\n2,1,1\n,3,3\n1,0,0", "line 3, has no time"),
        ("time,frame,x,y\n1,2,1,1\n2,1,0,0", "different orders"),
        ("time,x,y\n23:59:00,0,0\n00:01:00,1,1", "may pass midnight"),
        ("date,x,y\n01/02/2024,0,0\n02/01/2024,1,1", "day or the month"),
        ("x_cm,y\n0,0\n1,1", "only one of x and y has a unit"),
    ],
)
def test_routes_that_cannot_be_used_say_why(tmp_path, text, message):
    path = tmp_path / "route.csv"
    path.write_text(text)
    with pytest.raises(InputError, match=message):
        TASK.read_probe(path)


def test_routes_keep_their_names(tmp_path):
    path = tmp_path / "routes.csv"
    path.write_text("ant,route,x,y\nb,1,0,0\n,,2,1\na,2,0,0\n,,1,1")
    assert TASK.read_probe(path).names == ("b / 1", "a / 2")
