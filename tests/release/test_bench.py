"""The benchmark works, and its check can fail. No speed is asserted."""

import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import duckdb
import pyarrow.csv
import pytest

from bench import report
from bench.alone import Programs
from bench.load import Load, WrongRows, names


@pytest.mark.slow
def test_its_programs_compile_against_the_jar(tmp_path):
    Programs(tmp_path)
    assert {"JoinAlone", "SourceAlone"} <= {file.stem for file in tmp_path.rglob("*.class")}


@pytest.mark.slow
@pytest.mark.release
def test_a_tiny_run_gives_every_key(tmp_path):
    chart = tmp_path / "chart.svg"
    printed = subprocess.check_output(
        [sys.executable, "-m", "bench", "--tiny", "--json", "--chart", chart],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    ratios = json.loads(printed)
    assert all(ratios[key]["median"] > 0 for key in report.RATIOS)
    assert "catch_up" in ElementTree.parse(chart).getroot().itertext()


def test_only_the_keys_that_were_measured_are_reported_each_with_its_peers_settings():
    figures = {"catch_up_tenfold.paimon": [8, 9, 4], "catch_up_tenfold.ours": [2, 3, 4]}
    assert report.ratios(figures, {"catch_up": "plain", "growth_paimon": "MultiJoin"}) == {
        "growth_paimon": {"median": 3, "least": 1, "most": 4, "from": figures, "peer": "MultiJoin"}
    }


def test_the_load_has_every_kind_of_change_and_a_wrong_table_is_caught(tmp_path):
    load = Load(2000, tmp_path / "load")
    kinds = duckdb.read_csv(str(load.changes("orders")))
    assert {row[1] for row in kinds.fetchall()} == {"insert", "update", "move", "delete"}

    options = pyarrow.csv.ReadOptions(column_names=names("orders"))
    loaded = pyarrow.csv.read_csv(load.rows("orders"), options)
    load.check(loaded, (), "loaded")
    twice = pyarrow.concat_tables([loaded[1:], loaded[1:2]])
    for rows, schema in ((loaded, "ended"), (loaded[1:], "loaded"), (twice, "loaded")):
        with pytest.raises(WrongRows):
            load.check(rows, (), schema)

    options = pyarrow.csv.ReadOptions(column_names=names("product"))
    products = pyarrow.csv.read_csv(load.rows("product"), options)
    load.check(products, (), "loaded", "product")
    with pytest.raises(WrongRows):
        load.check(products, (), "ended", "product")
