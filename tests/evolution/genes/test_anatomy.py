import pytest

from evojax_sensory import Choice, InputError
from evojax_sensory.evolution import Anatomy
from tests.evolution.mixed_genome import Mixed


@pytest.mark.parametrize(
    ("kinds", "message"),
    [({}, "'b' holds int32.*Choice"), ({"bb": Choice(2)}, "Did you mean 'b'"), ({"b": "bits"}, "Use Real")],
)
def test_wrong_declarations_say_what_to_do(kinds, message):
    class Wrong(Mixed):
        def gene_kinds(self):
            return kinds

    with pytest.raises(InputError, match=message):
        Anatomy.of(Wrong()).genome(Wrong())
