"""How much history a table's options ask for. It keeps the most that any of them asks."""

from dataclasses import dataclass

from hudijoin.sql.options import Options

_POLICY = ("clean.policy", "hoodie.clean.policy", "hoodie.cleaner.policy")
_SWITCHES = ("clean.async.enabled", "hoodie.clean.automatic")

# For each policy: its unit in Flink's option and in Hudi's own, and the count in Flink without one.
_COUNTS = {
    "KEEP_LATEST_COMMITS": ("commits", "commits", 30),
    "KEEP_LATEST_FILE_VERSIONS": ("file_versions", "fileversions", 5),
    "KEEP_LATEST_BY_HOURS": ("hours", "hours", 24),
}


@dataclass(frozen=True)
class Cleaning:
    """What the options come to.

    Attributes:
        hours: For `retain`, or None.
        options: Hudi options that keep more than that.
    """

    hours: int | None
    options: dict[str, str]


def read(options: Options) -> Cleaning:
    policies = {options.choice(key, _COUNTS) for key in _POLICY if options.text(key) is not None}
    counts = {}
    for policy, (in_flink, unit, default) in _COUNTS.items():
        keys = [f"hoodie.{cleaner}.{unit}.retained" for cleaner in ("clean", "cleaner")]
        numbers = map(options.number, [f"clean.retain_{in_flink}", *keys])
        given = [number for number in numbers if number is not None]
        if given or policy in policies:
            counts[unit] = max(given, default=default)
    hours = counts.pop("hours", None)
    found = {f"hoodie.clean.{unit}.retained": str(count) for unit, count in counts.items()}
    if False in {options.flag(key, default=True) for key in _SWITCHES}:
        found["hoodie.clean.automatic"] = "false"
    return Cleaning(hours, found)
