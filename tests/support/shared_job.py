"""Lets the tests of a file share one job, since starting a JVM is most of a test's time.

Such a test is a generator. It makes its tables, adds them to the job, and then yields each state
of the job that it waits for. The tests advance in step, and each has its own database and result.

    shared = SharedJob()

    @shared.test("5.7", "8.4")
    def test_an_insert(db, part):
        db.run("CREATE TABLE t (id INT PRIMARY KEY)")
        part.write(db["t"], "t")
        yield CAUGHT_UP
        db.run("INSERT t VALUES (1)")
        yield CAUGHT_UP
        part.assert_equals("SELECT * FROM t", "t")
"""

import inspect

import pytest

from support.database import assert_verified

# The job runs and has caught up. The yield gives the run.
CAUGHT_UP = "caught up"
# The job has stopped. It is submitted again with the tables that the tests have written by then.
STOPPED = "stopped"
# The other tests have ended, all tables are verified, and the job still runs. It may be repaired
# now, and the last test to wait for this may make it fail.
ALONE = "alone"


class Part:
    """One test's tables in the job. Their names start with that of its database."""

    def __init__(self, db, job):
        self.job = job
        self.writes = {}
        self._db = db

    def name(self, table):
        return f"{self._db.name}_{table}"

    def write(self, stream, table, **arguments):
        self.writes[self.name(table)] = stream, {"buckets": 1} | arguments

    def read(self, table):
        return self.job.read(self.name(table))

    def path(self, table):
        return self.job.table_path(self.name(table))

    def assert_equals(self, sql, table, without=()):
        self._db.assert_equals(sql, self.path(table), without)


class SharedJob:
    """Takes the arguments of `hj.Job`. It runs within the first of its tests that is selected."""

    def __init__(self, **arguments):
        self._arguments = arguments
        self._generators = {}
        self._failures = None

    def test(self, *versions):
        """Makes a test for each version of MySQL, or for 8.4."""

        def register(generator):
            @pytest.mark.parametrize("version", versions or ["8.4"])
            def test(request, version):
                if self._failures is None:
                    self._failures = {}
                    self._run(request)
                if failure := self._failures[request.node.nodeid]:
                    raise failure

            self._generators[test] = generator
            return test

        return register

    def _run(self, request):
        def new_job():
            return request.getfixturevalue("new_job")(**self._arguments)

        items = [item for item in request.session.items if item.function in self._generators]
        tests = [
            _Test(self._generators[item.function], item.callspec.params["version"], request)
            for item in items
        ]
        try:
            _play(tests, new_job)
        except Exception as failure:
            for test in tests:
                test.failure = test.failure or failure
        self._failures = {
            item.nodeid: test.failure for item, test in zip(items, tests, strict=True)
        }


class _Test:
    def __init__(self, generator, version, request):
        db = request.getfixturevalue("db_on")(version)
        self.part = Part(db, request.getfixturevalue("new_job")())
        own = {"db": db, "part": self.part, "version": version}
        names = inspect.signature(generator).parameters
        self._steps = generator(*(own.get(name) or request.getfixturevalue(name) for name in names))
        self.awaited = self.failure = None

    def advance(self, run=None):
        self.awaited = None
        try:
            self.awaited = self._steps.send(run)
        except StopIteration:
            return
        except (Exception, pytest.fail.Exception) as failure:
            self.failure = failure

    def close(self):
        self._steps.close()


def _play(tests, new_job):
    try:
        starting = tests
        while starting:
            for test in starting:
                test.advance()
            job = new_job()
            for test in tests:
                test.part.job = job
                for name, (stream, arguments) in test.part.writes.items():
                    job.write(stream, name, **arguments)
            with job.submit() as run:
                _catch_up(tests, run)
                starting = [test for test in tests if test.awaited == STOPPED]
                if not starting:
                    assert_verified(job)
                    for test in [test for test in tests if test.awaited == ALONE]:
                        test.advance(run)
                        _catch_up([test], run)
        assert not any(test.awaited for test in tests), "after ALONE, only CAUGHT_UP can come"
    finally:
        for test in tests:
            test.close()


def _catch_up(tests, run):
    while waiting := [test for test in tests if test.awaited == CAUGHT_UP]:
        run.wait_until_caught_up(timeout=120)
        for test in waiting:
            test.advance(run)
