"""What `Job.verify` found."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Difference:
    """One key in which a table is wrong.

    Attributes:
        kind: "missing" from the table, "extra" in it, or "different".
        key: The value of each key column. Decimals, dates and bytes are given as text.
        columns: Those that differ, in a row that is "different".
    """

    kind: str
    key: dict[str, int | float | str | None]
    columns: list[str]


@dataclass(frozen=True)
class TableComparison:
    """A table against its source, or against a batch join of its inputs.

    Attributes:
        name: Its name in the job.
        rows: How many it has.
        missing: Keys that it should have and lacks.
        extra: Keys that it has and should not.
        different: Keys whose row has a wrong value.
        unsettled: Keys that could not be judged, since the job was rewriting them at every look.
        differences: The first of each kind, up to the limit.
        compared: False if Kafka has deleted what it would take to tell.
        remark: What limited the comparison, if anything.
    """

    name: str
    rows: int
    missing: int
    extra: int
    different: int
    unsettled: int
    differences: list[Difference]
    compared: bool
    remark: str | None

    @property
    def wrong(self) -> bool:
        return bool(self.missing or self.extra or self.different)

    @property
    def equal(self) -> bool:
        return self.compared and not self.wrong


@dataclass(frozen=True)
class Verification:
    """What `Job.verify` returns.

    Attributes:
        equal: Whether every table is right; after a repair, whether it is right now.
        tables: As they were found, by name, each after those that it reads.
        after_repair: As a second reading found them, or None if nothing was repaired.
    """

    equal: bool
    tables: dict[str, TableComparison]
    after_repair: dict[str, TableComparison] | None
