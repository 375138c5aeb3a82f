"""The runs that give the figures."""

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
# Paimon refuses the operator with which Flink puts a join's changes back in order. Without it, a
# join in several tasks, or with mini-batch, ends with orders missing.
_IN_ORDER = {
    "table.exec.sink.upsert-materialize": "NONE",
    "parallelism.default": 1,
    "taskmanager.numberOfTaskSlots": 1,
}
_PAIMON_SETTINGS = {"plain": _IN_ORDER, "MultiJoin": _IN_ORDER | _MULTI_JOIN}
_SIDES = {"hudi": theirs.HUDI, "paimon": theirs.PAIMON}
_TRICKLE_SECONDS_AN_ORDER = 600 / 1_000_000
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
    """A figure is called "what.side". `chosen` says what a peer was given."""

    def __init__(self, server, folder, scale, before):
        self._server, self._folder, self._scale, self._before = server, folder, scale, before
        self._jvm = (terms.HEAP, *scale.java_options)
        self._load_of = cache(lambda orders: Load(orders, folder / str(orders)))
        self._family_of = cache(lambda orders: Load(orders, folder / f"{orders}+", CHILDREN))
        self._sql_settings = cache(self._choose_sql_settings)
        self._star = Pipeline(TABLES, LOOKED_UP, commit_seconds=scale.commit_seconds)
        self.chosen = {}

    def take(self, figure):
        """Gives that figure by its name, with any other that comes of the same run."""
        what, side = figure.split(".")
        if what.startswith(("join_", "state_")):
            return self._join(what.split("_", 1)[1], side)
        taken = getattr(self, f"_{what}")(side)
        return taken if isinstance(taken, dict) else {figure: taken}

    def _join(self, name, side):
        tables = {"two_tables": _TWO, "star": LOOKED_UP, "aggregated": _AGGREGATED}[name]
        if name == "aggregated":
            load = self._family_of(self._scale.orders // _AGGREGATED_SHARE)
        else:
            load = self._load_of(self._scale.orders)
        if side == "ours":
            result = self._our_join(load, tables, self._jvm)
        elif name == "aggregated":
            result = self._sql_join(load, tables, self._aggregated_settings)
        else:
            result = self._sql_join(load, tables, self._sql_settings(name, tables))
        return {
            f"join_{name}.{side}": result["changes"] / result["seconds"],
            f"state_{name}.{side}": result["stateBytes"],
        }

    def _growth(self, size):
        load = self._load_of({"base": 1, "tenfold": 10}[size] * self._scale.orders)
        result = self._our_join(load, LOOKED_UP, (_SMALL_HEAP, *self._scale.java_options))
        return 1e6 * result["seconds"] / result["changes"]

    def _copy(self, side):
        pipeline = replace(self._star, mirrors=("orders",), looked_up=())
        if side == "source":
            return self._source(self._loaded_shop, pipeline.mirrors)
        return pipelines.copy(_SIDES.get(side, ours), self._loaded_shop, pipeline, self._jvm)

    def _first_load(self, side):
        shop = self._loaded_shop
        if side == "limit":
            return self._source(shop, TABLES) + shop.load.batch_join(LOOKED_UP)
        return pipelines.copy(ours, shop, replace(self._star, mirrors=()), self._jvm)

    def _catch_up(self, side, times=1):
        pipeline = {
            "ours": lambda: self._star,
            "before": lambda: replace(self._star, commit=self._before),
            "no_join": lambda: replace(self._star, looked_up=()),
            "uncompacted": lambda: replace(self._star, compaction=False),
            "hudi": lambda: self._hudis_star,
            "paimon": lambda: self._paimons_star,
        }[side]()
        return self._caught_up(_SIDES.get(side, ours), times * self._scale.orders, pipeline)

    def _catch_up_tenfold(self, side):
        seconds = self._catch_up(side, times=10)
        if side == "paimon":
            self.chosen["growth_paimon"] = self.chosen["catch_up"]
        return seconds

    def _freshness_direct(self, side, through_mirrors=False):
        commit = self._before if side == "before" else None
        pipeline = replace(self._star, through_mirrors=through_mirrors, commit=commit)
        load = self._load_of(min(_FRESH_ORDERS, self._scale.orders))
        return pipelines.freshness(_SIDES.get(side, ours), self._server, load, pipeline, self._jvm)

    def _freshness_mirrors(self, side):
        return self._freshness_direct(side, through_mirrors=True)

    def _bytes(self, _):
        pipeline = replace(self._star, mirrors=("orders",), looked_up=())
        seconds = self._scale.orders * _TRICKLE_SECONDS_AN_ORDER
        with Shop(self._server, self._load_of(self._scale.orders)) as shop:
            table, written = pipelines.trickle(ours, shop, pipeline, self._jvm, seconds)
        return {"bytes.table": table, "bytes.written": written}

    def _restart(self, side):
        return pipelines.restart(self._server, self._before if side == "before" else None)

    def _source(self, shop, tables):
        return self._programs.source(shop, tables, self._scale.commit_seconds, self._jvm)

    @cached_property
    def _programs(self):
        return Programs(self._folder / "classes")

    @cached_property
    def _empty_shop(self):
        return Shop(self._server)

    @cached_property
    def _loaded_shop(self):
        """For the runs that change no row."""
        return Shop(self._server, self._load_of(self._scale.orders))

    def _our_join(self, load, tables, jvm):
        seconds = self._scale.commit_seconds
        return self._programs.our_join(self._empty_shop, load, tables, seconds, jvm)

    def _sql_join(self, load, tables, settings):
        seconds, settings = self._scale.commit_seconds, _SQL_ROCKSDB | settings
        return self._programs.sql_join(self._empty_shop, load, tables, seconds, settings, self._jvm)

    def _caught_up(self, side, orders, pipeline):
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
    def _hudis_star(self):
        batched = replace(self._star, settings=terms.MINI_BATCH)
        candidates = {
            "direct": self._star,
            "mini-batch": batched,
            "through its mirrors, mini-batch": replace(batched, through_mirrors=True),
        }
        return self._fastest_star("catch_up_hudi", theirs.HUDI, candidates, "mini-batch")

    @cached_property
    def _paimons_star(self):
        candidates = {
            name: replace(self._star, settings=settings)
            for name, settings in _PAIMON_SETTINGS.items()
        }
        return self._fastest_star("catch_up", theirs.PAIMON, candidates, "plain")

    def _fastest_star(self, key, side, candidates, usual):
        def seconds(pipeline, orders):
            return self._caught_up(side, orders, pipeline)

        return self._fastest(key, candidates, usual, seconds)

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
