import pickle

import pytest

from cflp_graph import InputError


@pytest.mark.parametrize(
    ("message", "in_python"),
    [
        ("--core-top must be at least 2.", "`core_top` must be at least 2."),
        ("Give --time 3, or --time none.", "Give `time=3`, or `time='none'`."),
        ("Give --replace or --month-first, not --for.", "Give `replace=True` or `day_first=False`, not `for_`."),
        ("The core's id '--core' lacks --by.", "The core's id '--core' lacks `by`."),
        ("Run: cflp derive A B --core-top 5. Or --seed 1", "Run: cflp derive A B --core-top 5. Or `seed=1`"),
        ("Cannot read a--b/--c.", "Cannot read a--b/--c."),
    ],
)
def test_an_error_names_options_as_its_reader_typed_them(message, in_python):
    error = pickle.loads(pickle.dumps(InputError(message)))
    assert (error.message, str(error)) == (message, in_python)
