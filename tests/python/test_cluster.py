"""On a real Dask cluster of processes."""

import dataclasses
import os
import signal
import subprocess
import sys
import threading
import time
import warnings

import backsweep
import numpy as np
import pandas as pd
import pytest
from backsweep import _core
from backsweep._job import make_job
from support import ENDLESS, PORTFOLIO, SMALL, assert_same, has_gpu, need, random_bars, random_universe, run_example

distributed = need("distributed")

PINE = """\
//@version=5
strategy("Cross", commission_value = 0.1)
length = input.int(5)
kind = input.string("Mean", options = ["Mean", "Slow"])
average = kind == "Mean" ? ta.sma(close, length) : ta.rma(close, length)
if ta.crossover(close, average)
    strategy.entry("L", strategy.long)
if ta.crossunder(close, average)
    strategy.close("L")
"""
SUBJECTS = {
    "one symbol": {"strategy": "sma-cross", "data": random_bars(), **SMALL},
    "a portfolio": {"strategy": PORTFOLIO, "data": random_universe(), "fee_pct": 0.05},
    "Pine": {
        "strategy": PINE,
        "data": random_bars().round(2),
        "params": {"length": [3, 9, 40], "kind": ["Mean", "Slow"]},
    },
}
FOLDS = {"train": 600, "test": 350}


@pytest.fixture(scope="module")
def client():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False},
    }
    with (
        # On a busy machine a killed worker can take longer to come back than Dask would wait.
        need("dask").config.set({"distributed.deploy.lost-worker-timeout": "120s"}),
        distributed.LocalCluster(n_workers=2, threads_per_worker=2, processes=True, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_busy(client):
    return any(worker.processing for worker in list(client.cluster.scheduler.workers.values()))


def is_clean(client):
    def held(dask_worker):
        return [name for name in dask_worker.plugins if "backsweep" in name] or dask_worker.state.executing_count

    return not any(client.run(held).values())


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"top": 4, "sort": "trades", "metrics": ["sharpe"]},
        {"top": 4, "sort": "sharpe / fast"},
        {"where": "fast > 6", "common_start": True, "verify": 4},
    ],
    ids=str,
)
def test_the_rows_are_one_machines(options, client, bars):
    alone = backsweep.sweep("sma-cross", bars, backend="cpu", **SMALL, **options)
    shared = backsweep.sweep("sma-cross", bars, backend="cpu", client=client, **SMALL, **options)
    assert_same(shared, alone, types=True)
    assert shared.attrs["tasks"] == 4
    assert shared.attrs["backend"].endswith(" 1 thread)")
    assert [shared.attrs[name] for name in ("matched", "verified")] == [
        len(alone) if "where" in options else 15,
        options.get("verify", 0),
    ]
    assert is_clean(client)


@pytest.mark.filterwarnings("ignore:.*delisted")
def test_a_portfolios_rows_are_one_machines(client):
    options = {"data": random_universe(), "fee_pct": 0.05, "backend": "cpu", "common_start": True}
    assert_same(backsweep.sweep(PORTFOLIO, client=client, **options), backsweep.sweep(PORTFOLIO, **options), types=True)


def test_the_accounts_metrics_and_warnings_are_one_machines(client, bars):
    strategy = "param n = 3..10\nwhen close > sma(close, n): buy(cash = 20 * n)\nwhen close < sma(close, n): sell()"
    options = {"lot": 1, "fee_per_order": 0.1, "sort": "fees", "where": "turnover > 0", "backend": "cpu"}
    with pytest.warns(backsweep.BacksweepWarning, match="too small for one lot") as warned_alone:
        alone = backsweep.sweep(strategy, bars, **options)
    with pytest.warns(backsweep.BacksweepWarning) as warned:
        assert_same(backsweep.sweep(strategy, bars, client=client, **options), alone, types=True)
    assert {str(each.message) for each in warned_alone} <= {str(each.message) for each in warned}


def test_other_symbols_funding_warnings_and_the_report(client, bars, tmp_path):
    strategy = "param n = 2..9\nlong = x.close > x.close[n]\nexit_long = not long"
    options = {
        "others": {"x": bars[::2]},
        "funding": bars["close"].rename("rate") / 1e6,
        "borrow_pct": 1,
        "top": 2,
        "backend": "cpu",
    }
    with pytest.warns(backsweep.BacksweepWarning, match="`borrow_pct` changes nothing") as caught:
        alone = backsweep.sweep(strategy, bars, **options)
        shared = backsweep.sweep(strategy, bars, client=client, report=tmp_path / "page.html", **options)
    assert_same(shared, alone)
    assert sum(each.category is backsweep.BacksweepWarning for each in caught) == 2
    assert (tmp_path / "page.html").exists()


def assert_same_result(result, expected):
    for field in dataclasses.fields(expected):
        own, wanted = getattr(result, field.name), getattr(expected, field.name)
        if isinstance(wanted, pd.DataFrame | pd.Series):
            assert_same(pd.DataFrame(own), pd.DataFrame(wanted), types=True)
        elif field.name != "_charts":
            assert own == wanted, field.name


def checked_on_cluster(call, client, **options):
    """Returns the cluster's result, once that and its warnings are found to be one machine's."""
    results, messages = [], []
    for each in (None, client):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            results.append(call(client=each, backend="cpu", **options))
        messages.append([str(each.message) for each in caught if each.category is backsweep.BacksweepWarning])
    assert_same_result(results[1], results[0])
    assert messages[1] == messages[0]
    wait_for(lambda: is_clean(client) and not client.cluster.scheduler.tasks)
    return results[1]


@pytest.mark.parametrize("subject", SUBJECTS.values(), ids=SUBJECTS)
def test_research_is_one_machines(subject, client):
    audit = checked_on_cluster(backsweep.audit, client, permutations=5, seed=3, verify=2, **subject)
    walk = checked_on_cluster(backsweep.walk_forward, client, permutations=5, seed=3, **FOLDS, **subject)
    paths = checked_on_cluster(backsweep.cross_validate, client, groups=4, test_groups=2, **subject).paths
    assert audit.shuffled_sharpes.nunique() == walk.shuffled_sharpes.nunique() == 5
    assert [table.attrs["tasks"] for table in (audit.rows, walk.folds, paths)] == [4 + 5, 4 + 5, 4]
    assert audit.rows.attrs["backend"].endswith(" 1 thread)")


@pytest.mark.parametrize(
    "choice", [{"sort": "plateau"}, {"search": "descent", "budget": 3, "where": "fast > 4", "sort": "-fees"}], ids=str
)
def test_shuffled_markets_are_searched_as_the_real_one_is(choice, client):
    options = SUBJECTS["one symbol"] | choice | {"permutations": 3, "seed": 7}
    checked_on_cluster(backsweep.audit, client, **options)
    checked_on_cluster(backsweep.walk_forward, client, train=600, test=700, **options)


def test_an_audit_stops_where_one_machine_does(client):
    audit = checked_on_cluster(backsweep.audit, client, **SUBJECTS["one symbol"])
    assert 30 <= len(audit.shuffled_sharpes) < audit.rows.attrs["tasks"] - 4 < 100


def test_markets_are_run_again_once_their_costs_are_lowered(client, bars):
    strategy = "param s = -1, 1\nlong = s * volume > s * 1.5\nshort = not long"
    bars["volume"] = 1.0 + np.arange(len(bars)) // 250 % 2
    audit = checked_on_cluster(backsweep.audit, client, strategy=strategy, data=bars, fee_pct=0.3, permutations=4)
    assert audit.rows.attrs["tasks"] == 2 + 2 * 4


def test_a_checkpoint_goes_on_with_or_without_a_cluster(client, tmp_path):
    def walk(**more):
        return backsweep.walk_forward(**SUBJECTS["one symbol"], **FOLDS, permutations=4, backend="cpu", **more)

    expected, path = walk(), tmp_path / "walk.checkpoint"
    walk(client=client, checkpoint=path)
    whole = path.read_bytes()
    assert walk(client=client, checkpoint=path).folds.attrs["tasks"] == 0
    for each in (client, None):
        for size in (len(whole) // 2, len(whole) - 1):
            path.write_bytes(whole[:size])
            resumed = walk(client=each, checkpoint=path)
            assert_same_result(resumed, expected)
            assert resumed.folds.attrs["resumed"] > 0


def test_errors_keep_their_types(client, bars):
    with pytest.raises(backsweep.InputError, match="`sort`: unknown metric"):
        backsweep.sweep("sma-cross", bars, sort="shape", client=client, **SMALL)
    with pytest.raises(backsweep.InputError, match="`client` does not work with `search`"):
        backsweep.sweep("sma-cross", bars, search="sobol", budget=5, client=client)
    with pytest.raises(backsweep.InputError, match="takes a Dask client"):
        backsweep.sweep("sma-cross", bars, client="tcp://127.0.0.1:8786")
    wait_for(lambda: is_clean(client))  # Tasks that had started end after the call does.


def test_a_task_that_is_cut_short_is_not_called_a_checkpoint(bars):
    runner = _core.TaskRunner(make_job("sma-cross", bars, {}).subject())
    with pytest.raises(backsweep.BackendError, match="a message between this process and a worker cannot be read"):
        runner.run(b"short", _core.Watch())


def test_a_worker_takes_its_gpu_if_it_has_one(client, bars):
    rows = backsweep.sweep("sma-cross", bars, client=client, **SMALL)
    assert rows.attrs["backend"].startswith("cuda" if has_gpu() else "cpu")
    assert_same(rows, backsweep.sweep("sma-cross", bars, backend="cuda" if has_gpu() else "cpu", **SMALL))
    if not has_gpu():
        with pytest.raises(backsweep.BackendError):
            backsweep.sweep("sma-cross", bars, backend="cuda", client=client, **SMALL)
        with pytest.raises(backsweep.BackendError):
            backsweep.audit("sma-cross", bars, backend="cuda", client=client, **SMALL)


def test_pairs_and_a_device_are_left_to_the_workers(client, bars):
    rows = backsweep.sweep("sma-cross", bars, precision="f32x2", client=client, **SMALL)
    assert rows["trades"].equals(backsweep.sweep("sma-cross", bars, backend="cpu", **SMALL)["trades"])
    with pytest.raises(backsweep.BackendError, match="there is no device cuda:7"):
        backsweep.sweep("sma-cross", bars, device="cuda:7", client=client, **SMALL)


def test_the_example(client, capsys):
    run_example("cluster", client.scheduler.address)
    assert "1700 combinations in 9 tasks" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("call", "options"), [(backsweep.sweep, ENDLESS), (backsweep.audit, {"params": {"fast": range(2, 100)}})]
)
def test_ctrl_c_stops_the_workers(call, options, client):
    has_stopped = threading.Event()

    def interrupt():
        wait_for(lambda: is_busy(client))
        os.kill(os.getpid(), signal.SIGINT)
        # Python drops an interrupt that arrives during a __del__, which Dask's futures have. A user presses again.
        if not has_stopped.wait(20):
            os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call("sma-cross", "demo", backend="reference", client=client, **options)
    finally:
        has_stopped.set()
    wait_for(lambda: is_clean(client) and not client.cluster.scheduler.tasks)


@pytest.mark.parametrize(
    ("call", "options"), [(backsweep.sweep, ENDLESS), (backsweep.audit, {"params": {"fast": range(2, 100)}})]
)
def test_a_closed_client_is_named_as_the_cause(call, options, client):
    other = distributed.Client(client.scheduler.address, set_as_default=False)
    closer = threading.Thread(target=lambda: wait_for(lambda: is_busy(client)) or other.close())
    closer.start()
    with pytest.raises(backsweep.BackendError, match="`client`: was closed, or lost its scheduler, during the call"):
        call("sma-cross", "demo", backend="reference", client=other, **options)
    closer.join()
    with pytest.raises(backsweep.InputError, match="`client`: is closed; connect a new one"):
        call("sma-cross", "demo", client=other, **SMALL)
    wait_for(lambda: is_clean(client) and not client.cluster.scheduler.tasks)


def test_a_client_that_dies_leaves_nothing_on_the_workers(client):
    script = f"""import backsweep, distributed
client = distributed.Client("{client.scheduler.address}")
backsweep.sweep("sma-cross", "demo", backend="reference", client=client, **{ENDLESS})"""
    with subprocess.Popen([sys.executable, "-c", script]) as child:
        try:
            wait_for(lambda: is_busy(client))
        finally:
            child.kill()
    wait_for(lambda: is_clean(client))


def test_every_worker_is_killed_in_the_middle(client):
    options = {"params": {"fast": range(2, 102), "slow": range(110, 210)}, "fee_pct": 0.05, "backend": "cpu"}
    before = client.run(os.getpid)
    killed = []

    class Killer(distributed.SchedulerPlugin):
        def transition(self, key, start, finish, *args, **kwargs):
            if finish == "memory" and not killed:
                killed.extend(before.values())
                for process in killed:
                    os.kill(process, signal.SIGKILL)

    client.cluster.scheduler.add_plugin(Killer())
    rows = backsweep.sweep("sma-cross", "demo", client=client, **options)
    assert len(killed) == 2
    assert set(client.run(os.getpid).values()).isdisjoint(killed)
    assert_same(rows, backsweep.sweep("sma-cross", "demo", **options))
