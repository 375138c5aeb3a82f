"""A job that is running on a Flink cluster."""

from hudijoin.deploy import control, launch
from hudijoin.deploy.run import Run
from hudijoin.results.status import Status


class ClusterRun(Run):
    """Leaving a `with` block saves and stops it. Otherwise it goes on when Python ends."""

    def status(self) -> Status:
        return control.status(self._job, self._stall_after)

    def stop(self) -> None:
        control.stop(self._job, control.STOP_TIMEOUT)

    def _attend(self) -> None:
        """Keeper.java serves the record, in the job manager."""
        self.notices += tuple(launch.local_notices(self._job))
