#include "engine/setup/input_warnings.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "core/merged_warnings.h"
#include "core/spelling.h"
#include "engine/setup/refusals.h"
#include "market/dated_bars.h"

namespace backsweep {
namespace {

// Two ways to date a week give each symbol half of the dates. Weekdays are five of seven.
constexpr double kSparseShare = 0.6;
constexpr int kLeastTellingTimes = 20;
// A halt or another country's holiday costs fewer periods than this.
constexpr double kMostMissedShare = 0.15;

class InputReview {
 public:
  explicit InputReview(const Setup& setup) : setup_(setup), options_(setup.options().market) {
    for (const Expr& expr : setup.program().exprs) {
      if (expr.op == Op::kSeries) read_series_.push_back(expr.index);
    }
  }

  std::vector<std::string> run() && {
    add(setup_.program().warnings);
    review_markets();
    review_fundings();
    review_others();
    review_members();
    review_instruments();
    review_lots();
    if (const JointMarket* joint = setup_.joint()) {
      review_columns();
      review_calendar(*joint);
      review_periods(*joint);
    }
    if (const Benchmark* benchmark = setup_.benchmark(); benchmark != nullptr && benchmark->warning())
      warnings_.push_back(*benchmark->warning());
    return std::move(warnings_);
  }

 private:
  void add(const std::vector<std::string>& more) { warnings_.insert(warnings_.end(), more.begin(), more.end()); }
  const Market& market_of(std::size_t symbol) const { return setup_.job_of(symbol).market; }
  const std::string& name_of(SeriesId series) const { return market_of(0).series()[series].name; }

  // Empty if it holds for none.
  std::string symbols_where(const std::function<bool(std::size_t symbol)>& holds) const {
    std::vector<std::string> names;
    for (std::size_t symbol = 0; symbol < setup_.universe().size(); ++symbol) {
      if (holds(symbol)) names.push_back(setup_.universe().symbols()[symbol].name);
    }
    return a_few_of(names);
  }

  // Empty also for a table with no rows.
  template <typename Row>
  std::string symbols_missing_from(const std::vector<Row>& table) const {
    std::set<std::string_view> named;
    for (const Row& row : table) named.insert(row.symbol);
    return symbols_where([&](std::size_t symbol) {
      return !named.empty() && !named.contains(setup_.universe().symbols()[symbol].name);
    });
  }

  void review_markets() {
    std::vector<SymbolWarnings> by_symbol;
    for (std::size_t symbol = 0; symbol < setup_.universe().size(); ++symbol) {
      const Market& market = market_of(symbol);
      const auto& [name, bars] = setup_.universe().symbols()[symbol];
      std::vector<std::string>& own =
          by_symbol.emplace_back(SymbolWarnings{name, bars.columns().source, market.warnings()}).warnings;
      for (const SeriesId series : read_series_) {
        if (const std::string& warning = market.series()[series].warning; !warning.empty()) own.push_back(warning);
      }
      for (const SymbolFunding& each : options_.symbol_fundings) {
        if (each.symbol == name) own.insert(own.end(), each.funding.warnings.begin(), each.funding.warnings.end());
      }
    }
    add(merge_warnings(by_symbol));
  }

  void review_fundings() {
    const auto is_named = [&](const SymbolFunding& each) {
      return each.symbol == setup_.universe().symbols().front().name;
    };
    if (setup_.joint() == nullptr && std::ranges::any_of(options_.symbol_fundings, is_named)) return;
    if (options_.funding) return add(options_.funding->warnings);
    if (const std::string missing = symbols_missing_from(options_.symbol_fundings); !missing.empty())
      warnings_.push_back(spell("`--funding` has no history for {}, so none is charged there", missing));
  }

  void review_others() {
    for (const OtherSymbol& other : options_.others) {
      const auto is_its = [&](SeriesId series) { return name_of(series).starts_with(other.name + "."); };
      if (std::ranges::any_of(read_series_, is_its)) continue;
      warnings_.push_back(spell("`--with` {0} changes nothing: no series such as {0}.close is used", other.name));
    }
  }

  void review_members() {
    if (!options_.members) return;
    const std::vector<Membership>& spans = options_.members->spans;
    const auto is_in_data = [&](const Membership& span) { return setup_.universe().find(span.symbol).has_value(); };
    if (std::ranges::count(setup_.program().exprs, Op::kMember, &Expr::op) == 0) {
      warnings_.push_back(spell(
          "`--members` changes no trade: nothing reads 'member'; use it in a portfolio, as in rank(x, member) <= 10"));
    } else if (std::ranges::none_of(spans, is_in_data)) {
      warnings_.push_back(spell("`--members` names none of the symbols, so 'member' is never true; the data has {}",
                                a_few_of(setup_.universe().names())));
    }
  }

  void review_instruments() {
    if (const std::string missing = symbols_missing_from(options_.instruments); !missing.empty()) {
      warnings_.push_back(spell(
          "`--instruments` does not list {}, so `--point-value`, `--lot`, `--tick` and `--fee-per-unit` hold there",
          missing));
    }
  }

  /// Whether it matters to some order that a holding is a little off its whole lots.
  bool needs_whole_lots() const {
    const Program& program = setup_.program();
    if (program.pine) {
      return std::ranges::any_of(program.pine->calls, [](const pine::Command& call) {
        const bool has_amount = call.qty.may_be_given() || call.qty_percent.may_be_given();
        return call.call == pine::Call::kOrder || (call.call != pine::Call::kEntry && has_amount);
      });
    }
    const TradingRules& rules = setup_.options().trading;
    return std::ranges::any_of(program.orders, [&](const OrderStatement& order) {
      if (order.verb == Verb::kHold) return order.unit == Amount::kUnits || rules.fee_per_order > 0 || rules.min_fee;
      const Expr& amount = program.exprs[order.amount];
      return is_exit(order.verb) && (order.unit == Amount::kShare ? amount.value != 1 : amount.op != Op::kAccount);
    });
  }

  void review_lots() {
    const auto drifts = [&](std::size_t symbol) {
      return setup_.job_of(symbol).rules.lot > 0 && !market_of(symbol).adjustment().empty();
    };
    if (!needs_whole_lots() || symbols_where(drifts).empty()) return;
    warnings_.push_back(
        spell("under `--adjusted` a holding drifts off whole lots, so a hold may trade and pay for that alone, and a "
              "partial exit may come out one lot smaller or leave a fraction open; compare without `--lot`"));
  }

  void review_columns() {
    const auto is_unread = [&](const Column& column) {
      return std::ranges::none_of(read_series_, [&](SeriesId series) { return name_of(series) == column.name; });
    };
    const auto& [first, bars] = setup_.universe().symbols().front();
    if (setup_.universe().size() == 1 && std::ranges::count_if(bars.columns().extra, is_unread) > 1) {
      warnings_.push_back(fmt::format(
          "the portfolio has one symbol, {}. If its columns are tickers, head them Close_KO, Close_PEP and so on",
          first));
    }
    for (const SeriesId series : read_series_) {
      if (series::is_clock(series)) continue;
      const std::string absent = symbols_where([&](std::size_t symbol) {
        return market_of(symbol).bars().first_defined(series) == market_of(symbol).bars().size();
      });
      if (!absent.empty()) {
        warnings_.push_back(
            fmt::format("{} has no value for {}, so whatever reads it is undefined there", name_of(series), absent));
      }
      const std::string zero =
          symbols_where([&](std::size_t symbol) { return lack_of(series, market_of(symbol)).has_value(); });
      if (!zero.empty())
        warnings_.push_back(fmt::format("{} is absent or all 0 for {}, and reads as 0 there", name_of(series), zero));
    }
  }

  void review_calendar(const JointMarket& joint) {
    if (joint.has_several_clocks() && setup_.options().trading.fill == Fill::kClose) {
      warnings_.push_back(
          spell("the symbols' bars have different clocks and are joined by date, so `--fill close` may trade one on "
                "another's later close; fill at the next open"));
    }
    if (!is_dated(market_of(0).bars().interval())) return;
    const std::string sparse = symbols_where([&](std::size_t number) {
      const Listing& symbol = joint.symbols()[number];
      const int times = symbol.time_of(symbol.size() - 1) - symbol.time_of(0) + 1;
      return times >= kLeastTellingTimes && symbol.size() < kSparseShare * times;
    });
    if (sparse.empty()) return;
    warnings_.push_back(fmt::format(
        "about half or more of the joint calendar's dates have no bar of {}, so symbols are often compared with only "
        "some of the others. If the files date a week or month differently, save them alike",
        sparse));
  }

  void review_periods(const JointMarket& joint) {
    for (const SeriesId series : read_series_) {
      if (!series::is_period_flag(series)) continue;
      const std::span<const double> flag = joint.calendar().bars().values(series);
      std::vector<int> before{0};
      for (const double value : flag) before.push_back(before.back() + (value != 0 ? 1 : 0));
      const std::string absent = symbols_where([&](std::size_t number) {
        const Listing& symbol = joint.symbols()[number];
        const int all = before[symbol.time_of(symbol.size() - 1) + 1] - before[symbol.time_of(0)];
        int missed = all;
        for (const BarRun& run : symbol.runs) missed -= before[run.time + run.count] - before[run.time];
        return missed > 1 && missed > kMostMissedShare * all;
      });
      if (absent.empty()) continue;
      warnings_.push_back(fmt::format(
          "{} often falls where there is no bar of {}, so they miss that decision. Drop the dates that only some "
          "symbols have, such as weekends",
          name_of(series), absent));
    }
  }

  const Setup& setup_;
  const MarketOptions& options_;
  std::vector<SeriesId> read_series_;
  std::vector<std::string> warnings_;
};

}  // namespace

std::vector<std::string> input_warnings(const Setup& setup) { return InputReview(setup).run(); }

}  // namespace backsweep
