#include "report/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "backsweep/results.h"
#include "core/count.h"
#include "core/terminal.h"
#include "research/compare/pairing.h"

namespace backsweep {
namespace {

struct AgreementInfo {
  std::string_view name;
  std::string_view meaning;
};

constexpr auto kAgreements = std::to_array<AgreementInfo>({{"same", "match"},
                                                           {"other_size", "differ in size alone"},
                                                           {"other_price", "fill on the same bars at other prices"},
                                                           {"other_exit", "exit on another bar"},
                                                           {"other_entry", "enter on another bar"},
                                                           {"other_bars", "enter and exit on other bars"},
                                                           {"only_listed", "are only in the list"},
                                                           {"only_ours", "are only in the run"}});

constexpr auto kTradeParts = std::to_array<std::string_view>(
    {"side", "entry_time", "entry_price", "entry_signal", "exit_time", "exit_price", "exit_signal", "units", "profit"});

std::vector<std::string> parts_of_trade(const std::optional<ListedTrade>& trade) {
  std::vector<std::string> parts;
  if (trade) {
    parts.emplace_back(name_of(trade->side));
    for (const ListedFill& fill : {trade->entry, trade->exit.value()})
      parts.insert(parts.end(), {format_time(fill.time), fmt::format("{:.10g}", fill.price), fill.signal});
    parts.push_back(trade->units ? fmt::format("{:.8g}", *trade->units) : "-");
    parts.push_back(trade->profit ? fmt::format("{:.2f}", *trade->profit) : "-");
  }
  parts.resize(kTradeParts.size(), "-");
  return parts;
}

void write_counts(const Comparison& comparison, const Sink& sink) {
  std::vector<double> counts;
  std::vector<std::string> meanings;
  for (std::size_t i = 0; i < kAgreements.size(); ++i) {
    const auto count = std::ranges::count(comparison.pairs, static_cast<Agreement>(i), &TradePair::agreement);
    if (count == 0) continue;
    counts.push_back(static_cast<double>(count));
    meanings.emplace_back(kAgreements[i].meaning);
  }
  write_table({counts.size(), {field_of("trades", counts), field_of("that", meanings)}}, Format::kTable, sink);
}

void write_pair(const TradePair& pair, const Sink& sink) {
  sink(pair.listed ? fmt::format("\nThe first that differs is trade {} of the list:\n", pair.listed->number)
                   : "\nThe first that differs is one that the list lacks:\n");
  const std::vector<std::string> listed = parts_of_trade(pair.listed), ours = parts_of_trade(pair.ours);
  const bool has_other_size = pair.listed && pair.ours && !research::is_same_size(*pair.listed, *pair.ours);
  const auto mark = [&](std::size_t row) {
    // Signals are comments there and ids here, and a profit follows from the rest.
    const std::string_view part = kTradeParts[row];
    const bool may_differ = part == "units" ? has_other_size : !part.ends_with("signal") && part != "profit";
    return std::string(pair.listed && pair.ours && may_differ && listed[row] != ours[row] ? "<" : "");
  };
  write_table({kTradeParts.size(),
               {{"", [](std::size_t row) { return std::string(kTradeParts[row]); }},
                field_of("TradingView", listed),
                field_of("backsweep", ours),
                {"", mark}}},
              Format::kTable, sink);
}

}  // namespace

std::string_view name_of(Agreement agreement) { return kAgreements[static_cast<std::size_t>(agreement)].name; }

void write_trade_comparison(const Comparison& comparison, const Sink& sink) {
  const TradePair* first = comparison.first_difference();
  sink(fmt::format(
      "{} of {} in {} match in time, price and size{}.\n", with_commas(comparison.matched),
      count_of(comparison.listed, "trade"), without_controls(comparison.source),
      first == nullptr ? ", and the run has no other in their span" : "; the run has " + with_commas(comparison.ours)));
  sink(fmt::format("Both cover {} to {}.\n", format_time(comparison.from), format_time(comparison.to)));
  sink(comparison.zone.empty() ? "The list's times are matched to the bars by date.\n"
                               : fmt::format("The list's times are in {}, {}.\n", comparison.zone,
                                             comparison.is_zone_given ? "as given" : "going by its prices"));
  for (const std::string& note : comparison.notes) sink(wrapped(note, ""));
  if (first == nullptr) return;
  sink("\n");
  write_counts(comparison, sink);
  write_pair(*first, sink);
  sink("\nLikely cause:\n");
  for (const std::string& cause : comparison.causes) sink(wrapped("- " + cause, "  "));
}

}  // namespace backsweep
