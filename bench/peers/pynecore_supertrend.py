"""
@pyne

workloads/supertrend.pine, as PyneCore takes a script. The line above must come first.
"""

from pynecore.lib import close, input, script, strategy, ta


@script.strategy(  # type: ignore[untyped-decorator, unused-ignore]
    "Supertrend", default_qty_type=strategy.percent_of_equity, default_qty_value=100, margin_long=0, margin_short=0
)
def main(n: int = input.int(10), k: float = input.float(3.0)) -> None:
    line, _ = ta.supertrend(k, n)
    # Its line is 0 at the first bar, and not `na`.
    if close > line > 0:
        strategy.entry("long", strategy.long)
    if close < line:
        strategy.entry("short", strategy.short)
