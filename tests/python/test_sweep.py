import backsweep


def test_the_ladder_makes_the_known_trades():
    assert backsweep.sweep("hma-cross", "demo", fill="close", round_trip_fee_pct=0.09)["trades"].sum() == 479016
