#include "report/portfolio.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/count.h"

namespace backsweep {
namespace {

// "AAPL 34%, KO -20%, MSFT 10% and 7 more"
std::string largest_of(std::vector<Holding> held, std::span<const std::string> symbols) {
  constexpr std::size_t kMostNamed = 4;
  std::ranges::stable_sort(held, std::greater(), [](const Holding& each) { return std::abs(each.weight); });
  std::vector<std::string> named;
  for (const Holding& each : std::span(held).first(std::min(held.size(), kMostNamed)))
    named.push_back(fmt::format("{} {:.0f}%", symbols[each.symbol], 100 * each.weight));
  return fmt::format("{}{}", fmt::join(named, ", "),
                     held.size() > named.size() ? fmt::format(" and {} more", held.size() - named.size()) : "");
}

void write_samples(const RunResult& result, const Sink& sink) {
  const PortfolioResult& portfolio = *result.portfolio;
  std::vector<Time> times;
  std::vector<double> counts, longs, shorts;
  std::vector<std::string> largest;
  for (const std::int32_t bar : portfolio.sample_bars) {
    const auto held = std::ranges::equal_range(portfolio.samples, bar, {}, &Holding::bar);
    times.push_back(result.time[bar]);
    counts.push_back(static_cast<double>(held.size()));
    longs.push_back(0);
    shorts.push_back(0);
    for (const Holding& each : held) (each.units > 0 ? longs : shorts).back() += 100 * std::abs(each.weight);
    largest.push_back(largest_of({held.begin(), held.end()}, result.symbols));
  }
  Table table{times.size(),
              {field_of("time", times), field_of("held", counts), field_of("long_pct", longs, Digits::kTwoDecimals)}};
  if (portfolio.mean_short_pct > 0) table.fields.push_back(field_of("short_pct", shorts, Digits::kTwoDecimals));
  table.fields.push_back(field_of("largest", largest));
  write_table(table, Format::kTable, sink);
}

void write_admissions(const Admissions& admissions, const Sink& sink) {
  std::vector<std::string> parts;
  const auto add = [&](std::int64_t count, std::string_view fate) {
    if (count > 0) parts.push_back(fmt::format("{} {}", with_commas(count), fate));
  };
  add(admissions.no_slot, "found no slot (max_positions)");
  add(admissions.no_room, "found no room (max_size)");
  add(admissions.cut, "had to be made smaller (max_size)");
  sink(parts.empty() ? "No entry lacked a slot or room.\n"
                     : fmt::format("Of the entries, {}.\n", fmt::join(parts, ", ")));
}

}  // namespace

Table holdings_table(const RunResult& result) {
  const std::vector<Holding>& holdings = result.portfolio->holdings;
  return {holdings.size(),
          {{"time", [&](std::size_t row) { return result.time[holdings[row].bar]; }},
           {"symbol", [&](std::size_t row) { return result.symbols[holdings[row].symbol]; }},
           member_field("units", holdings, &Holding::units, Digits::kEightSignificant),
           member_field("price", holdings, &Holding::price, Digits::kEightSignificant),
           member_field("value", holdings, &Holding::value, Digits::kTwoDecimals),
           member_field("weight", holdings, &Holding::weight, Digits::kEightSignificant)}};
}

Table contributions_table(const RunResult& result) {
  const std::vector<Contribution>& all = result.portfolio->contributions;
  return {all.size(),
          {{"symbol", [&](std::size_t row) { return result.symbols[all[row].symbol]; }},
           member_field("trades", all, &Contribution::trades, Digits::kAll),
           member_field("profit", all, &Contribution::profit, Digits::kTwoDecimals),
           member_field("share_pct", all, &Contribution::share_pct, Digits::kTwoDecimals)}};
}

void write_portfolio(const RunResult& result, const Sink& sink) {
  const PortfolioResult& portfolio = *result.portfolio;
  if (portfolio.most_held > 0) {
    sink(fmt::format("\nIt held {:.1f} symbols on average and at most {}, for {:.0f}% of equity long{}:\n",
                     portfolio.mean_held, portfolio.most_held, portfolio.mean_long_pct,
                     portfolio.mean_short_pct > 0 ? fmt::format(" and {:.0f}% short", portfolio.mean_short_pct) : ""));
    write_samples(result, sink);
    sink("--holdings FILE writes every close.\n");
  }
  sink("\n");
  if (!std::isnan(portfolio.turnover))
    sink(fmt::format("Turnover is {:.2f} times equity a year.\n", portfolio.turnover));
  write_admissions(portfolio.admissions, sink);
  if (portfolio.contributions.empty()) return;
  sink("\nEach symbol's profit, open trades included:\n");
  write_excerpt(contributions_table(result), "--contributions FILE writes every symbol", sink);
}

}  // namespace backsweep
