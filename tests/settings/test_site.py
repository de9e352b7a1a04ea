import msgspec
import pytest

from edge.settings.site import Site

TRIANGLE = [[0, 0], [1, 0], [1, 1]]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"zones": {"door": [[0, 0], [640, 0], [640, 480]]}}, "'door'.*not pixels"),
        ({"ignore": [TRIANGLE, [[0, 0], [0.5, 0.5], [1, 1]]]}, "polygon 2.*one line"),
        ({"ignore": [[[0, 0], [1, 1]]]}, "length >= 3"),
        ({"ignore": [[[0, 0], [1, 0], [1, float("nan")]]]}, "outside the frame"),
        ({"zones": {"door": TRIANGLE}, "label_zones": {"fall": ["dor"]}}, "'dor'.*'door'"),
        ({"regions": {"drawer": [40, 80, 50, 30]}}, "'drawer'.*not pixels"),
        ({"regions": {"drawer": [0.1, 0.1, 0, 0.2]}}, "'drawer' is empty"),
        ({"min_scores": {"fall": 80}}, "<= 1"),
    ],
)
def test_site_that_cannot_be_meant_is_refused_with_the_cause(given, cause):
    with pytest.raises(msgspec.ValidationError, match=cause):
        msgspec.convert(given, Site)
