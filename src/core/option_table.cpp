#include "core/option_table.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/option_fields.h"

namespace backsweep {
namespace {

struct DaysInYear : FieldType<double> {
  static double read(const OptionInfo& option, std::string_view text) {
    if (const double days = parse_number(text, option.name); days != 0) return days;
    throw InputError(mention(option.name), "0 is no year", "give a number such as 252, or leave it out");
  }
};

struct CountOrAll {
  static constexpr OptionKind kKind = OptionKind::kText;
  static std::uint64_t read(const OptionInfo& option, std::string_view text) {
    return text == "all" ? kVerifyAll : FieldType<std::uint64_t>::read(option, text);
  }
  static std::string text(const OptionInfo& /*option*/, std::uint64_t value) {
    return value == kVerifyAll ? "all" : std::to_string(value);
  }
};

struct CountOrAuto {
  static constexpr OptionKind kKind = OptionKind::kText;
  static std::uint64_t read(const OptionInfo& option, std::string_view text) {
    return text == "auto" ? Permutations::kAuto : FieldType<std::uint64_t>::read(option, text);
  }
  static std::string text(const OptionInfo& /*option*/, std::optional<std::uint64_t> value) {
    return !value ? "" : value == Permutations::kAuto ? "auto" : std::to_string(*value);
  }
};

constexpr OptionRange kPercent{0, 100, "give it in percent, so that 0.1 is a thousandth of the traded value"};
constexpr OptionRange kMoney{0, 1e18, "give an amount of money, such as 2.5"};
constexpr OptionRange kTicks{0, 1e9, "give a number of ticks, such as 1"};

// Checkpoints record these names. An option at its default is not recorded, so a new one leaves old checkpoints valid.
constexpr std::array kOptions = std::to_array<OptionInfo>({
    {"NAME", "", kBench, "", "ladder, precision, timeframes or roofline; the last also takes your own sweep"},
    {"STRATEGY", "", kSimulate, "", "A strategy file or Pine script, or a bundled strategy's name"},
    {"EXPR", "", kEval, "", "An expression of the strategy language"},
    {"DATA", "", kRead, "", "A price file or folder, - for standard input, demo or demo-universe"},
    {"MORE_DATA", "", kRead & ~kBench, "", "More symbols", {}, {}, kRepeats},
    {"NAME", "", kFunctions | kStrategies, "", "The one to show"},
    {"SHELL", "bash|zsh|fish", kCompletion, "", "bash, zsh or fish"},

    {"--strategy", "FILE", kEval, "Strategy", "Lend the expression this strategy's names"},
    {"--param",
     "NAME=VALUES",
     kCompute,
     "Strategy",
     "A parameter's or an input's values: n=14, n=5..30, n=5,10,20, src=close,hl2",
     {},
     {},
     kRepeats},
    {"--delay",
     "N",
     kSimulate,
     "Strategy",
     "Act on every signal N bars late",
     kField<&Options::delay>,
     {0, 999'999, "give a number of bars, such as 1"}},

    {"--train", "LENGTH", kWalkForward, "Folds", "The window to choose in: bars (500) or a duration (14d)",
     kField<&WalkForwardOptions::train>},
    {"--test", "LENGTH", kWalkForward, "Folds", "The window to trade in, and the step between folds",
     kField<&WalkForwardOptions::test>},
    {"--gap", "LENGTH", kWalkForward, "Folds", "Left out between the two (default 0)",
     kField<&WalkForwardOptions::gap>},
    {"--anchored", "", kWalkForward, "Folds", "Start every train window at the first bar",
     kField<&WalkForwardOptions::anchored>},

    {"--groups",
     "N",
     kCrossValidate,
     "Splits",
     "Cut the bars into this many (default 10)",
     kField<&CrossValidationOptions::groups>,
     {2, CrossValidationOptions::kMaxGroups}},
    {"--test-groups",
     "N",
     kCrossValidate,
     "Splits",
     "How many of them each split tests (default 3)",
     kField<&CrossValidationOptions::test_groups>,
     {1, CrossValidationOptions::kMaxGroups - 1}},
    {"--purge", "LENGTH", kCrossValidate, "Splits", "Left out of training on both sides of a test group (default 0)",
     kField<&CrossValidationOptions::purge>},
    {"--embargo", "LENGTH", kCrossValidate, "Splits", "More left out after it (default: the longest warm-up)",
     kField<&CrossValidationOptions::embargo>},

    {"--search", "random|sobol|descent", kChoose, "Research", "Run only a part of a grid too large to finish",
     kField<&Search::kind>},
    {"--budget",
     "N",
     kChoose,
     "Research",
     "How many combinations a search runs",
     kField<&Search::budget>,
     {1, kMaxBudget}},
    {"--seed",
     "N",
     kChoose,
     "Research",
     "Of the search and the shuffles (default 0)",
     kField<&Search::seed>,
     {0, 1e15}},
    {"--audit", "", kSweep, "Research", "Judge whether the best row is more than luck", kField<&StudyOptions::audit>},
    {"--prior-trials",
     "N",
     kSweep,
     "Research",
     "Combinations you tried on this data before, for the audit",
     kField<&StudyOptions::prior_trials>,
     {0, 1e15},
     kChangesNoRow},
    {"--permutations",
     "N|auto",
     kSweep | kWalkForward,
     "Research",
     "Shuffled markets to repeat the search on (an audit's default: auto)",
     make_field<&Permutations::count, CountOrAuto>(),
     {0, Permutations::kMaxCount},
     kChangesNoRow},
    {"--benchmark", "SYMBOL|FILE", kTrade, "Research", "Compare with holding this: a symbol of DATA, or a price file"},
    {"--compare", "FILE", kRun, "Research", "Check the trades against TradingView's exported list of trades"},
    {"--pool", "", kSweep, "Research", "Rank each combination across the symbols", kField<&SymbolsOptions::pool>},

    {"--fee-pct", "PCT", kSimulate, "Costs", "Of the traded value, at entry and again at exit",
     kField<&TradingRules::fee_pct>, kPercent, kAlwaysReported},
    {"--round-trip-fee-pct", "PCT", kSimulate, "Costs", "Of the entry value, once a trade",
     kField<&TradingRules::round_trip_fee_pct>, kPercent},
    {"--slippage-pct", "PCT", kSimulate, "Costs", "Moves fills against you, but for targets and limit entries",
     kField<&TradingRules::slippage_pct>, kPercent, kAlwaysReported},
    {"--funding",
     "[SYMBOL=]FILE",
     kSimulate,
     "Costs",
     "An exchange's funding history: times and rates",
     {},
     {},
     kRepeats},
    {"--borrow-pct",
     "PCT",
     kSimulate,
     "Costs",
     "A year, on the value of a short",
     kField<&TradingRules::borrow_pct>,
     {0, 10'000, "give it in percent a year, such as 3"}},
    {"--maker-fee-pct",
     "PCT",
     kSimulate,
     "Costs",
     "In place of the fee, for limits filled inside a bar; may be negative",
     kField<&TradingRules::maker_fee_pct>,
     {-1, 100, "give it in percent, such as 0.02, or -0.01 for a rebate"}},
    {"--fee-per-unit", "MONEY", kSimulate, "Costs", "For each share or contract of a fill",
     kField<&TradingRules::fee_per_unit>, kMoney},
    {"--fee-per-order", "MONEY", kSimulate, "Costs", "For each fill", kField<&TradingRules::fee_per_order>, kMoney},
    {"--min-fee", "MONEY", kSimulate, "Costs", "The least that a fill costs", kField<&TradingRules::min_fee>, kMoney},
    {"--slippage-ticks", "N", kSimulate, "Costs", "Added to the slippage in percent, on the same fills",
     kField<&TradingRules::slippage_ticks>, kTicks},
    {"--interest-pct",
     "PCT",
     kSimulate,
     "Costs",
     "A year, earned on cash and paid on what is borrowed",
     kField<&TradingRules::interest_pct>,
     {-100, 1000, "give it in percent a year, such as 3"}},

    {"--cash",
     "MONEY",
     kSimulate,
     "Account",
     "The starting equity (default 100000)",
     kField<&TradingRules::cash>,
     {1e-12, 1e18, "give an amount such as 25000"}},
    {"--point-value",
     "MONEY",
     kSimulate,
     "Account",
     "For each unit and point of price (default 1)",
     kField<&TradingRules::point_value>,
     {1e-12, 1e12, "give the contract's multiplier, such as 50"}},
    {"--lot",
     "UNITS",
     kSimulate,
     "Account",
     "Trade multiples of this (default: any fraction)",
     kField<&TradingRules::lot>,
     {0, 1e12, "give the least amount that can be traded, such as 1 or 0.001"}},
    {"--tick",
     "PRICE",
     kSimulate,
     "Account",
     "Round stops and limits to multiples of this",
     kField<&TradingRules::tick>,
     {0, 1e12, "give the least step of the price, such as 0.25"}},
    {"--limit-through-ticks", "N", kSimulate, "Account", "A limit fills only once the price is this far past it",
     kField<&TradingRules::limit_through_ticks>, kTicks},
    {"--instruments", "FILE", kSimulate, "Account", "Each symbol's own point_value, lot, tick and fee_per_unit"},

    {"--fill",
     "next-open|close",
     kSimulate,
     "Trading",
     "Where a signal fills (default next-open)",
     kField<&TradingRules::fill>,
     {},
     kAlwaysReported},
    {"--maintenance-pct",
     "PCT",
     kSimulate,
     "Trading",
     "Liquidate when equity is this share of the position",
     kField<&TradingRules::maintenance_pct>,
     {0, 100, "give it in percent of the position, such as 0.5"}},
    {"--reentry", "level|fresh", kSimulate, "Trading", "After a stop, fresh waits for a new signal (default level)",
     kField<&TradingRules::reentry>},
    {"--entry-bar", "worst|close", kSimulate, "Trading", "How a stop entry's own bar can stop it (default worst)",
     kField<&TradingRules::entry_bar>},
    {"--flat-at-session-end", "", kSimulate, "Trading", "Close the position on each session's last bar",
     kField<&TradingRules::flat_at_session_end>},
    {"--periods-per-year",
     "N",
     kSimulate & ~kOrders,
     "Trading",
     "Days a year, for annual metrics (default: from the data)",
     make_field<&TradingRules::periods_per_year, DaysInYear>(),
     {0, 1e9, "give the trading days in a year, such as 252"}},

    {"--from", "TIME", kCompute, "Bars", "Start here; indicators still see earlier bars", kField<&Options::from>},
    {"--to", "TIME", kCompute, "Bars", "End before this time", kField<&Options::to>},
    {"--common-start", "", kTrade, "Bars", "Start every row after the grid's longest warm-up",
     kField<&Options::common_start>},
    {"--session", "HOURS@ZONE", kCompute, "Bars", "Keep a session's bars: 09:30-16:00@America/New_York",
     kField<&MarketOptions::session>},
    {"--bars", "DURATION", kCompute, "Bars", "Merge the data into candles: 15m, 4h, 1d", kField<&MarketOptions::bars>},
    {"--magnify", "", kSimulate, "Bars", "Fill orders on the finer bars inside each candle of --bars",
     kField<&MarketOptions::magnify>},
    {"--next-bar", "TIME", kOrders, "Bars", "The next bar's date or time, as after a holiday",
     kField<&MarketOptions::next_bar>},
    {"--symbol", "A,B", kRead, "Bars", "Keep only these symbols of the data", {}, {}, kRepeats},
    {"--members", "FILE", kCompute, "Bars", "When each symbol was in an index, read as member"},
    {"--with", "NAME=FILE", kCompute, "Bars", "Another symbol, read as NAME.close and so on", {}, {}, kRepeats},

    {"--columns", "ROLES", kRead, kReadingGroup, "Say which column is which: time=Datum,close=5",
     kField<&ReadOptions::columns>},
    {"--time-format", "FORMAT", kRead, kReadingGroup, "dmy, mdy, ymd, s, ms, us, ns, excel, or like %d.%m.%Y",
     kField<&ReadOptions::time_format>},
    {"--decimal", "MARK", kRead, kReadingGroup, "The decimal mark: . or ,", kField<&ReadOptions::decimal>},
    {"--timezone", "ZONE", kRead, kReadingGroup, "The zone of times that a file writes without one",
     kField<&ReadOptions::timezone>},
    {"--repair", "", kRead, kReadingGroup, "Mend or drop bad rows, and say what was done",
     kField<&ReadOptions::repair>},
    {"--allow-negative", "", kRead, kReadingGroup, "Keep prices at or below 0, as spreads have",
     kField<&ReadOptions::allow_negative>},
    {"--adjusted", "", kRead, kReadingGroup, "Adjust prices for dividends and splits", kField<&ReadOptions::adjusted>},
    {"--times", "auto|open|close", kRead, kReadingGroup, "Which moment of a bar its time marks",
     kField<&ReadOptions::times>},
    {"--encoding", "NAME", kRead, kReadingGroup, "Of text that is not UTF-8: utf-16, gbk, windows-1251",
     kField<&ReadOptions::encoding>},
    {"--blanks", "RULE", kRead, kReadingGroup, "Blanks in your own columns: last, zero, or entries=zero",
     kField<&ReadOptions::blanks>},
    {"--price-divisor",
     "N",
     kRead,
     kReadingGroup,
     "For prices stored as whole numbers: 1e9, 10000",
     kField<&ReadOptions::price_divisor>,
     {0, 1e19, "give a number such as 1e9"}},
    {"--trade-bars", "DURATION", kRead, kReadingGroup, "Merge a file of trades into bars; --bars does so too",
     kField<&ReadOptions::trade_bars>},
    {"--read-as",
     "NAME:OPTION",
     kCompute,
     kReadingGroup,
     "For another file than DATA: btc:time-format=dmy",
     {},
     {},
     kRepeats},

    {"--backend",
     "auto|reference|cpu|cuda|opencl",
     kTrade | kOrders | kEval,
     "Computing",
     "Where to compute (default auto)",
     kField<&Options::backend>,
     {},
     kChangesNoRow},
    {"--device",
     "ID",
     kTrade | kOrders | kEval | kBench,
     "Computing",
     "Use these of 'backsweep devices', such as opencl:1 or cuda:0,cuda:2",
     kField<&Options::device>,
     {},
     kChangesNoRow},
    {"--precision", "f64|f32|f32x2|auto", kCompute & ~kOrders, "Computing",
     "f32x2 makes f64's trades from pairs of floats; f32 may not (default auto)",
     make_field<&Options::precision, PrecisionType>()},
    {"--quick", "", kBench, "Computing", "Use few bars and short timings: a trial, not a measurement"},
    {"--threads",
     "N",
     kRead,
     "Computing",
     "CPU threads (default: one for each core)",
     kField<&Options::threads>,
     {1, 4095, "leave it out to use every core"},
     kChangesNoRow},

    {"--shard", "I/N", kSweep, "Large sweeps", "Run only part I of N, counted from 1, as on one of N machines",
     kField<&Selection::shard>},
    {"--checkpoint",
     "FILE",
     kChoose,
     "Large sweeps",
     "Record progress here; the same command goes on after a crash",
     kField<&Selection::checkpoint>,
     {},
     kChangesNoRow},

    {"--metrics", "A,B", kSimulate & ~kOrders, kOutputGroup, "The metrics, or expressions of them, to show",
     kField<&Selection::metrics>},
    {"--where", "CONDITION", kChoose, kOutputGroup, "Keep matching rows: 'trades >= 30 and sharpe > 1'",
     kField<&Selection::where>},
    {"--sort", "METRIC|EXPR|plateau", kChoose, kOutputGroup,
     "Best first: calmar, 'sharpe * sqrt(trades)', or with neighbours", kField<&Selection::sort>},
    {"--top",
     "N",
     kSweep,
     kOutputGroup,
     "Keep the N best rows (by sharpe, unless sorted)",
     kField<&Selection::top>,
     {1, kMaxSweepPoints}},
    {"--verify",
     "N|all",
     kTrade,
     kOutputGroup,
     "Rerun rows on the reference; fail on a difference",
     make_field<&Selection::verify, CountOrAll>(),
     {1, kMaxSweepPoints}},
    {"--format", "table|csv|json", kEvery & ~kExplain, kOutputGroup, "Default: table, or by the ending of --output"},
    {"--output", "FILE", kEvery, kOutputGroup, "Write here instead of standard output"},
    {"--trades", "FILE", kRun | kWalkForward, kOutputGroup, "Write every trade"},
    {"--fills", "FILE", kRun | kWalkForward, kOutputGroup, "Write every fill, with its units, price and fee"},
    {"--equity", "FILE", kRun | kWalkForward, kOutputGroup, "Write the equity at each close"},
    {"--holdings", "FILE", kRun, kOutputGroup, "Write what a portfolio holds at each close"},
    {"--contributions", "FILE", kRun, kOutputGroup, "Write each symbol's share of a portfolio's profit"},
    {"--report", "FILE.html", kTrade, kOutputGroup, "Write a page of charts that opens offline"},
    {"--summary", "FILE", kChoose, kOutputGroup, "Write the audit, the stitched folds or the paths' spread as one row"},
    {"--splits", "FILE", kCrossValidate, kOutputGroup, "Write each split's train windows and choice"},
    {"--plot", "FILE.svg", kBench, kOutputGroup, "Draw the measurements"},
    {"--plan", "", kExplain, kOutputGroup, "Also print the first combination's plan and step programs"},
    {"--export", "FILE", kInspect, kOutputGroup, "Write the bars as read, in a plain layout"},
});

template <typename Enum>
Enum parse_named(std::string_view option, std::string_view text) {
  return FieldType<Enum>::read(*find_option(option), text);
}

}  // namespace

void OptionValues::note_given(std::string_view option) {
  Overrides& overrides = options.overrides;
  overrides.fill |= option == "--fill";
  overrides.fee |= option == "--fee-pct" || option == "--fee-per-unit" || option == "--fee-per-order";
  overrides.slippage |= option == "--slippage-pct" || option == "--slippage-ticks";
  overrides.limit_through_ticks |= option == "--limit-through-ticks";
  overrides.tick |= option == "--tick";
}

void OptionValues::finish() {
  if (study.audit || permutations.count) {
    permutations.seed = search.seed;
    if (search.kind == SearchKind::kGrid) search.seed = 0;
  }
  study.search = symbols.search = folds.search = splits.search = search;
  study.permutations = folds.permutations = permutations;
  reading.threads = options.threads;
  // Sessions start on whole minutes, so candles are cut from no longer bars.
  if (options.market.bars != 0) reading.trade_bars_if_needed = std::gcd(options.market.bars, kMinute);
}

std::span<const OptionInfo> all_options() { return kOptions; }

const OptionInfo* find_option(std::string_view name) {
  const auto found =
      std::find_if(kOptions.begin(), kOptions.end(), [&](const OptionInfo& each) { return each.name == name; });
  return found == kOptions.end() ? nullptr : &*found;
}

void check_ranges(const OptionValues& values) {
  for (const OptionInfo& option : kOptions) {
    if (option.range.advice.empty()) continue;
    const std::optional<double> value = option.field.number(values);
    const bool is_count = option.field.kind == OptionKind::kCount;
    const double least = is_count ? 0 : option.range.least, limit = option.range.most + (is_count ? 1 : 0);
    if (!value || (*value >= least && *value < limit)) continue;
    throw InputError(mention(option.name), fmt::format("{} is not from {} to below {}", *value, least, limit),
                     std::string(option.range.advice));
  }
}

BackendKind parse_backend(std::string_view text) { return parse_named<BackendKind>("--backend", text); }
Precision parse_precision(std::string_view text) { return parse_named<Precision>("--precision", text); }
Fill parse_fill(std::string_view text) { return parse_named<Fill>("--fill", text); }
Reentry parse_reentry(std::string_view text) { return parse_named<Reentry>("--reentry", text); }
EntryBar parse_entry_bar(std::string_view text) { return parse_named<EntryBar>("--entry-bar", text); }
SearchKind parse_search(std::string_view text) { return parse_named<SearchKind>("--search", text); }

}  // namespace backsweep
