import pytest

import hudijoin as hj


def assert_stops_once(run, words):
    """The run fails with these words and a fix, and has not been restarted on the way."""
    states = set()
    with pytest.raises(hj.Error, match=words) as stop:
        run.wait_until_caught_up(timeout=60, watch=lambda status: states.add(status.state))
    assert "failed" in states
    assert "restarting" not in states
    assert "\nFix: " in str(stop.value)
