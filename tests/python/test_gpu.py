import backsweep
import pandas as pd
import pytest
from support import SMALL, assert_same, command_table, has_gpu

LADDER = {"fill": "close", "round_trip_fee_pct": 0.09}


@pytest.mark.skipif(not has_gpu(), reason="there is no GPU")
def test_a_gpu_gives_the_commands_rows_and_the_cpus_trades():
    prepared = backsweep.prepare("hma-cross", "demo", backend="cuda", **LADDER)
    expected = command_table(
        "sweep", "hma-cross", "demo", "--fill=close", "--round-trip-fee-pct=0.09", "--backend=cuda"
    )
    for _ in range(3):
        rows = prepared.sweep()
        assert rows.attrs["backend"].startswith("cuda")
        assert_same(rows, expected)
    pd.testing.assert_frame_equal(rows, backsweep.sweep("hma-cross", "demo", backend="cpu", **LADDER), rtol=1e-7)
    assert len(prepared.run({"length": 6}).trades) == 57029


@pytest.mark.skipif(has_gpu(), reason="there is a GPU")
def test_a_missing_gpu_is_a_backend_error(bars):
    with pytest.raises(backsweep.BackendError, match=r"CUDA|GPU"):
        backsweep.sweep("sma-cross", bars, backend="cuda", **SMALL)
