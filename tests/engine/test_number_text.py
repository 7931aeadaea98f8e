import numpy as np
import pytest

from ebm_engine.text import number_text, unabridged_text


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [
        (1_414_990_627_374, 4, "1.41T"),
        (-2_500_000_000, 4, "-2.5B"),
        (1_414_990_627_374, 6, "1.415T"),
        (999_960_000_000, 4, "1T"),
        (9.9996e14, 4, "1e+15"),
        (123_456_789.4, 4, "123,456,789"),
        (1_414_990_627_374, 7, "1,414,990,627,374"),
        (999.7, 3, "999.7"),
        (2024, 3, "2024"),
        (1.41499e-9, 3, "1.41e-09"),
        (float("inf"), 3, "inf"),
        (float("nan"), 3, "nan"),
    ],
)
def test_how_a_number_reads(value, digits, text):
    assert number_text(value, digits) == text


def test_a_number_of_any_size_is_short_and_reads_back():
    rng = np.random.default_rng(0)
    for value in rng.choice([-1, 1], 2000) * 10 ** rng.uniform(-20, 20, 2000):
        text = number_text(value, 4)
        assert len(text) <= 12
        read = float(text.replace(",", "").replace("B", "e9").replace("T", "e12"))
        assert read == pytest.approx(value, rel=0.005, abs=0)
        typed = float(unabridged_text(value, 4).replace(",", ""))
        assert typed == pytest.approx(value, rel=0.0005, abs=0)
