import time


def until(condition, what, timeout=180, pause=0.02):
    """Polls until the condition gives something true, and returns that."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up after {timeout} s waiting until {what}"
        time.sleep(pause)
    return result


def catch_up(job, **submit):
    with job.submit(**submit) as run:
        run.wait_until_caught_up(timeout=180)
    return run
