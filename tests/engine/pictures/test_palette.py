import numpy as np
import pytest

from sentree.engine.pictures.palette import DARK, LIGHT, blend, class_colour, prediction_colours, signed_colours


def plain(colours):
    return (colours & 0xFFFFFF).tolist()


def channels(colours):
    return [[colour >> shift & 255 for shift in (16, 8, 0)] for colour in colours]


@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])
def test_a_prediction_gains_colour_with_confidence(theme):
    guess = [0.2001, 0.2, 0.2, 0.2, 0.1999]
    halfway = [0.4, 0.15, 0.15, 0.15, 0.15]
    sure = [0, 0, 0.1, 0.2, 0.7]
    neutral = theme.diverging[2]
    expected = [neutral, plain(blend((neutral, theme.diverging[0]), 0.5)), class_colour(theme, 4, 5) & 0xFFFFFF]
    found = prediction_colours(theme, np.array([guess, halfway, sure]))
    np.testing.assert_allclose(channels(found.tolist()), channels(expected), atol=1)


def test_numbers_have_their_own_scale():
    assert plain(signed_colours(LIGHT, [-9, -1, 0, np.nan, 2], full=2)) == [LIGHT.signed[at] for at in (0, 1, 2, 2, 4)]
