"""One round of each measure: ours, then the peer."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

from bench import ours, pipelines, terms, theirs
from bench.alone import Programs
from bench.load import CHILDREN, LOOKED_UP, Load, WrongRows
from bench.report import say
from bench.shop import TABLES, Shop
from bench.terms import Pipeline

_TWO = LOOKED_UP[:1]
_MULTI_JOIN = {"table.optimizer.multi-join.enabled": "true"}
_SQL_SETTINGS = {
    "plain": {},
    "mini-batch": terms.MINI_BATCH,
    "MultiJoin": _MULTI_JOIN,
    "MultiJoin and mini-batch": _MULTI_JOIN | terms.MINI_BATCH,
}
_AGGREGATED = (*LOOKED_UP, *CHILDREN)
_ONE_PHASE = terms.MINI_BATCH | {"table.optimizer.agg-phase-strategy": "ONE_PHASE"}
_LOCAL_GLOBAL = terms.MINI_BATCH | {"table.optimizer.agg-phase-strategy": "TWO_PHASE"}
_AGGREGATED_SETTINGS = {
    "plain": {},
    "mini-batch": _ONE_PHASE,
    "mini-batch and local-global": _LOCAL_GLOBAL,
    "MultiJoin and mini-batch": _MULTI_JOIN | _ONE_PHASE,
    "MultiJoin, mini-batch and local-global": _MULTI_JOIN | _LOCAL_GLOBAL,
}
# With their children, these orders make about as many changes as the plain star has.
_AGGREGATED_SHARE = 4
# Flink's defaults, with which its own joins are faster than with hudijoin's.
_SQL_ROCKSDB = {
    "state.backend.rocksdb.compaction.style": "LEVEL",
    "state.backend.rocksdb.memory.partitioned-index-filters": "false",
}
_SMALL_HEAP = "-Xmx2g"
_FRESH_ORDERS = 10_000
_TRIAL_SHARE = 5


@dataclass(frozen=True)
class Scale:
    """With `trials`, the peer's settings are chosen by trying each on a part of the load."""

    orders: int
    commit_seconds: int
    trials: bool
    java_options: tuple = ()


class Measures:
    """Each measure gives its figures by name. `chosen` says what the peer was given."""

    NAMES = ("join", "aggregated", "growth", "copy", "catch_up", "freshness")

    def __init__(self, server, folder, scale):
        self._server, self._folder, self._scale = server, folder, scale
        self._jvm = (terms.HEAP, *scale.java_options)
        self._load_of = cache(lambda orders: Load(orders, folder / str(orders)))
        self._family_of = cache(lambda orders: Load(orders, folder / f"{orders}+", CHILDREN))
        self._sql_settings = cache(self._choose_sql_settings)
        self._star = Pipeline(TABLES, LOOKED_UP, commit_seconds=scale.commit_seconds)
        self.chosen = {}

    def join(self):
        load = self._load_of(self._scale.orders)
        for name, tables in (("two_tables", _TWO), ("star", LOOKED_UP)):
            yield from self._both_joins(name, load, tables, self._sql_settings(name, tables))

    def aggregated(self):
        load = self._family_of(self._scale.orders // _AGGREGATED_SHARE)
        yield from self._both_joins("aggregated", load, _AGGREGATED, self._aggregated_settings)

    def growth(self):
        for name, times in (("base", 1), ("tenfold", 10)):
            load = self._load_of(times * self._scale.orders)
            result = self._our_join(load, LOOKED_UP, (_SMALL_HEAP, *self._scale.java_options))
            yield f"growth.{name}", 1e6 * result["seconds"] / result["changes"]

    def copy(self):
        pipeline = replace(self._star, mirrors=("orders",), looked_up=())
        with Shop(self._server, self._load_of(self._scale.orders)) as shop:
            yield "copy.ours", pipelines.copy(ours, shop, pipeline, self._jvm)
            yield "copy.peer", pipelines.copy(theirs, shop, pipeline, self._jvm)
            yield "copy.source", self._programs.source(shop, pipeline.commit_seconds, self._jvm)

    def catch_up(self):
        for name, side, pipeline in (
            ("ours", ours, self._star),
            ("peer", theirs, self._peers_star),
            ("no_join", ours, replace(self._star, looked_up=())),
            ("compacting", ours, replace(self._star, compaction=True)),
        ):
            yield f"catch_up.{name}", self._catch_up(side, self._scale.orders, pipeline)

    def freshness(self):
        load = self._load_of(min(_FRESH_ORDERS, self._scale.orders))
        for topology, through_mirrors in (("direct", False), ("mirrors", True)):
            pipeline = replace(self._star, through_mirrors=through_mirrors)
            for name, side in (("ours", ours), ("peer", theirs)):
                late = pipelines.freshness(side, self._server, load, pipeline, self._jvm)
                yield f"freshness.{name}_{topology}", late

    @cached_property
    def _programs(self):
        return Programs(self._folder / "classes")

    @cached_property
    def _empty_shop(self):
        return Shop(self._server)

    def _both_joins(self, name, load, tables, settings):
        for side, result in (
            ("ours", self._our_join(load, tables, self._jvm)),
            ("peer", self._sql_join(load, tables, settings)),
        ):
            yield f"join_{name}.{side}", result["changes"] / result["seconds"]
            yield f"state_{name}.{side}", result["stateBytes"]

    def _our_join(self, load, tables, jvm):
        seconds = self._scale.commit_seconds
        return self._programs.our_join(self._empty_shop, load, tables, seconds, jvm)

    def _sql_join(self, load, tables, settings):
        seconds, settings = self._scale.commit_seconds, _SQL_ROCKSDB | settings
        return self._programs.sql_join(self._empty_shop, load, tables, seconds, settings, self._jvm)

    def _catch_up(self, side, orders, pipeline):
        return pipelines.catch_up(side, self._server, self._load_of(orders), pipeline, self._jvm)

    def _choose_sql_settings(self, name, tables):
        def seconds(settings, orders):
            return self._sql_join(self._load_of(orders), tables, settings)["seconds"]

        return self._fastest(f"join_{name}", _SQL_SETTINGS, "mini-batch", seconds)

    @cached_property
    def _aggregated_settings(self):
        def seconds(settings, orders):
            load = self._family_of(orders // _AGGREGATED_SHARE)
            return self._sql_join(load, _AGGREGATED, settings)["seconds"]

        return self._fastest("join_aggregated", _AGGREGATED_SETTINGS, "mini-batch", seconds)

    @cached_property
    def _peers_star(self):
        batched = replace(self._star, mini_batch=True)
        candidates = {
            "direct": self._star,
            "direct, mini-batch": batched,
            "through its mirrors, mini-batch": replace(batched, through_mirrors=True),
        }

        def seconds(pipeline, orders):
            return self._catch_up(theirs, orders, pipeline)

        return self._fastest("catch_up", candidates, "direct, mini-batch", seconds)

    def _fastest(self, key, candidates, usual, seconds):
        """Of those that end with the right rows."""
        times = {} if self._scale.trials else {usual: 0}
        for name, candidate in candidates.items() if self._scale.trials else ():
            try:
                times[name] = seconds(candidate, self._scale.orders // _TRIAL_SHARE)
                say(f"Trial for {key}, {name}: {times[name]:.1f} s")
            except WrongRows as wrong:
                say(f"Trial for {key}, {name}: {wrong}")
        self.chosen[key] = min(times, key=times.get)
        return candidates[self.chosen[key]]
