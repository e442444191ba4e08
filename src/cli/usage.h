#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// The commands and their options. The parser, --help and the printed `run` command all read these tables.

namespace backsweep::cli {

/// A bit each, so that an option can list the commands that take it.
enum Command : std::uint16_t {
  kSweep = 1,
  kRun = 2,
  kEval = 4,
  kInspect = 8,
  kFunctions = 16,
  kStrategies = 32,
  kBench = 64,
  kWalkForward = 128,
};

struct CommandInfo {
  Command command;
  std::string_view name;
  std::string_view summary;
  std::string_view examples;
};

inline constexpr std::array kCommands = std::to_array<CommandInfo>({
    {kSweep, "sweep", "Test every combination of a strategy's parameters",
     "  backsweep sweep sma-cross demo --fee-pct 0.045\n"
     "  backsweep sweep sma-cross demo --param fast=5..20 --param slow=50,100 --where 'trades >= 30' --sort calmar\n"
     "  backsweep sweep hma-cross demo --fee-pct 0.045 --verify 3 --output rows.csv\n"
     "  backsweep sweep sma-cross demo --shard 2/8 --checkpoint 2.checkpoint --output 2.csv\n"
     "  backsweep sweep sma-cross demo --param fast=2..500 --param slow=3..2000 --search descent --budget 200"},
    {kRun, "run", "Explain one combination, trade by trade",
     "  backsweep run sma-cross demo --param fast=20 --param slow=100 --fee-pct 0.045 --trades trades.csv"},
    {kWalkForward, "walk-forward", "Choose parameters in each window of time, and trade them in the next",
     "  backsweep walk-forward sma-cross demo --train 14d --test 3d --fee-pct 0.045\n"
     "  backsweep walk-forward sma-cross demo --bars 1h --train 300 --test 100 --anchored --sort plateau"},
    {kEval, "eval", "Print an expression's values, to compare with a chart",
     "  backsweep eval 'rsi(close, 14)' demo --bars 1h\n"
     "  backsweep eval long demo --strategy sma-cross --param fast=20 --param slow=100 --format csv"},
    {kInspect, "inspect", "Show what was read from a price file, and how", "  backsweep inspect demo --format json"},
    {kFunctions, "functions", "List the language's built-in functions",
     "  backsweep functions\n  backsweep functions rsi"},
    {kStrategies, "strategies", "List the bundled strategies, or print one to start from",
     "  backsweep strategies\n  backsweep strategies sma-cross --output mine.strategy"},
    {kBench, "bench", "Measure this machine: what f32 changes, where the speed comes from, whether a GPU pays",
     "  backsweep bench ladder --quick\n"
     "  backsweep bench roofline sma-cross demo --fee-pct 0.045 --quick --plot roofline.svg"},
});

struct OptionInfo {
  std::string_view name;   ///< With no dashes, a positional argument.
  std::string_view value;  ///< What --help calls its value; empty for a flag.
  unsigned commands;
  std::string_view group;
  std::string_view help;
  bool repeats = false;
};

inline constexpr unsigned kChoose = kSweep | kWalkForward;
inline constexpr unsigned kTrade = kChoose | kRun;
inline constexpr unsigned kSimulate = kTrade | kBench;
inline constexpr unsigned kCompute = kSimulate | kEval;
inline constexpr unsigned kRead = kCompute | kInspect;
inline constexpr unsigned kEvery = kRead | kFunctions | kStrategies;

/// The only group whose options leave a row's numbers as they are.
inline constexpr std::string_view kOutputGroup = "Output";

inline constexpr std::array kOptions = std::to_array<OptionInfo>({
    {"NAME", "", kBench, "", "ladder, precision, timeframes or roofline; the last also takes your own sweep"},
    {"STRATEGY", "", kSimulate, "", "A strategy file, or a bundled strategy's name"},
    {"EXPR", "", kEval, "", "An expression of the strategy language"},
    {"DATA", "", kRead, "", "A price file or folder, - for standard input, or demo"},
    {"MORE_DATA", "", kSweep, "", "More symbols to sweep, a file each", true},
    {"NAME", "", kFunctions | kStrategies, "", "The one to show"},

    {"--strategy", "FILE", kEval, "Strategy", "Lend the expression this strategy's names"},
    {"--param", "NAME=VALUES", kCompute, "Strategy", "Replace a parameter's values: n=14, n=5..30, n=5,10,20", true},
    {"--delay", "N", kSimulate, "Strategy", "Act on every signal N bars late"},

    {"--train", "LENGTH", kWalkForward, "Folds", "The window to choose in: bars (500) or a duration (14d)"},
    {"--test", "LENGTH", kWalkForward, "Folds", "The window to trade in, and the step between folds"},
    {"--gap", "LENGTH", kWalkForward, "Folds", "Left out between the two (default 0)"},
    {"--anchored", "", kWalkForward, "Folds", "Start every train window at the first bar"},

    {"--search", "random|sobol|descent", kChoose, "Research", "Run only a part of a grid too large to finish"},
    {"--budget", "N", kChoose, "Research", "How many combinations a search runs"},
    {"--seed", "N", kChoose, "Research", "Which ones (default 0)"},
    {"--audit", "", kSweep, "Research", "Judge whether the best row is more than luck"},
    {"--prior-trials", "N", kSweep, "Research", "Combinations you tried on this data before, for the audit"},
    {"--pool", "", kSweep, "Research", "Rank each combination across the symbols"},

    {"--fee-pct", "PCT", kSimulate, "Costs", "Of the traded value, at entry and again at exit"},
    {"--round-trip-fee-pct", "PCT", kSimulate, "Costs", "Of the entry value, once a trade"},
    {"--slippage-pct", "PCT", kSimulate, "Costs", "Moves fills against you, but for targets and limit entries"},
    {"--funding", "FILE", kSimulate, "Costs", "An exchange's funding history: times and rates"},
    {"--borrow-pct", "PCT", kSimulate, "Costs", "A year, on the value of a short"},

    {"--fill", "next-open|close", kSimulate, "Trading", "Where a signal fills (default next-open)"},
    {"--maintenance-pct", "PCT", kSimulate, "Trading", "Liquidate when equity is this share of the position"},
    {"--reentry", "level|fresh", kSimulate, "Trading", "After a stop, fresh waits for a new signal (default level)"},
    {"--entry-bar", "worst|close", kSimulate, "Trading", "How a stop entry's own bar can stop it (default worst)"},
    {"--flat-at-session-end", "", kSimulate, "Trading", "Close the position on each session's last bar"},
    {"--periods-per-year", "N", kSimulate, "Trading", "Days a year, for annual metrics (default: from the data)"},

    {"--from", "TIME", kCompute, "Bars", "Start here; indicators still see earlier bars"},
    {"--to", "TIME", kCompute, "Bars", "End before this time"},
    {"--common-start", "", kTrade, "Bars", "Start every row after the grid's longest warm-up"},
    {"--session", "HOURS@ZONE", kCompute, "Bars", "Keep a session's bars: 09:30-16:00@America/New_York"},
    {"--bars", "DURATION", kCompute, "Bars", "Merge the data into candles: 15m, 4h, 1d"},
    {"--with", "NAME=FILE", kCompute, "Bars", "Another symbol, read as NAME.close and so on", true},

    {"--columns", "ROLES", kRead, "Reading", "Say which column is which: time=Datum,close=5"},
    {"--time-format", "FORMAT", kRead, "Reading", "dmy, mdy, ymd, s, ms, us, ns, excel, or like %d.%m.%Y"},
    {"--decimal", "MARK", kRead, "Reading", "The decimal mark: . or ,"},
    {"--timezone", "ZONE", kRead, "Reading", "The zone of times that a file writes without one"},
    {"--repair", "", kRead, "Reading", "Mend or drop bad rows, and say what was done"},
    {"--adjusted", "", kRead, "Reading", "Scale prices by the adjusted close"},

    {"--backend", "auto|reference|cpu|cuda", kTrade | kEval, "Computing", "Where to compute (default auto)"},
    {"--precision", "f64|f32", kCompute, "Computing", "Inside long windows; f32 is checked against f64 (default f64)"},
    {"--quick", "", kBench, "Computing", "Use few bars and short timings: a trial, not a measurement"},
    {"--threads", "N", kCompute, "Computing", "CPU threads (default: one for each core)"},

    {"--shard", "I/N", kSweep, "Large sweeps", "Run only part I of N, counted from 1, as on one of N machines"},
    {"--checkpoint", "FILE", kChoose, "Large sweeps", "Record progress here; the same command goes on after a crash"},

    {"--metrics", "A,B", kSimulate, kOutputGroup, "The metrics to show"},
    {"--where", "CONDITION", kChoose, kOutputGroup, "Keep matching rows: 'trades >= 30 and sharpe > 1'"},
    {"--sort", "METRIC|plateau", kChoose, kOutputGroup, "Best first; plateau averages sharpe over neighbours"},
    {"--top", "N", kSweep, kOutputGroup, "Keep the N best rows (by sharpe, unless sorted)"},
    {"--verify", "N|all", kTrade, kOutputGroup, "Rerun rows on the reference; fail on a difference"},
    {"--format", "table|csv|json", kEvery, kOutputGroup, "Default: table, or by the ending of --output"},
    {"--output", "FILE", kEvery, kOutputGroup, "Write here instead of standard output"},
    {"--trades", "FILE", kRun | kWalkForward, kOutputGroup, "Write every trade"},
    {"--equity", "FILE", kRun | kWalkForward, kOutputGroup, "Write the equity at each close"},
    {"--report", "FILE.html", kTrade, kOutputGroup, "Write a page of charts that opens offline"},
    {"--summary", "FILE", kChoose, kOutputGroup, "Write the audit, or the stitched folds, as one row"},
    {"--plot", "FILE.svg", kBench, kOutputGroup, "Draw the measurements"},
    {"--export", "FILE", kInspect, kOutputGroup, "Write the bars as read, in a layout that needs no option"},
});

}  // namespace backsweep::cli
