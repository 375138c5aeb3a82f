import pytest

import hudijoin as hj
from support.polling import until


def assert_stops_once(run, words, cause=None):
    """The run fails with these words and a fix, and has not been restarted on the way.

    Returns the error, which has the cause if one is given.
    """
    states = set()
    with pytest.raises(hj.Error, match=words) as stop:
        run.wait_until_caught_up(timeout=60, watch=lambda status: states.add(status.state))
    assert "failed" in states
    assert "restarting" not in states
    assert "\nFix: " in str(stop.value)
    assert cause in (None, stop.value.cause)
    return stop.value


def assert_paused(run, words, cause=None):
    """The run catches up but for some tables, which it has paused with these words and a fix."""
    with pytest.raises(hj.Error, match=f"(?s)Job .* has (?=paused).*{words}") as pause:
        run.wait_until_caught_up(timeout=60)
    until(lambda: run.status().state == "running", "the run goes on")
    assert "\nFix: " in str(pause.value)
    assert cause in (None, pause.value.cause)
    return pause.value


def assert_held(run, words):
    """The run catches up but for some rows, which it holds back with these words and a fix."""
    with pytest.raises(hj.Error, match=f"(?s)holds back the last change.*{words}") as held:
        run.wait_until_caught_up(timeout=60)
    assert (run.status().state, held.value.cause) == ("running", "bad_row")
    assert "\nFix: " in str(held.value)
    return held.value
