"""The short form of scripts/customers-run."""

import pytest

from support.workloads.customers.run import run

pytestmark = [pytest.mark.slow, pytest.mark.sql]


def test_both_examples_equal_mysql_after_a_kill_and_a_rescale(db, tmp_path):
    sizes = run(db, tmp_path, seed=1, changes=3000, tasks=(1, 2))
    assert len(sizes["customers.py"]) == 13
    assert sizes["customers.py"]["customer_wide"] == sizes["customers.sql"]["customer_wide"] > 50
