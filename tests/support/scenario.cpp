#include "support/scenario.h"

#include <fmt/format.h>

#include <stdexcept>

namespace backsweep::test {
namespace {

std::string option_or(const Recipe& recipe, const std::string& name, const std::string& fallback) {
  const auto found = recipe.options.find(name);
  return found == recipe.options.end() ? fallback : found->second;
}

MarketOptions market_options(const Recipe& recipe) {
  MarketOptions options{.session = option_or(recipe, "session", ""), .funding = recipe.funding};
  options.magnify = recipe.options.contains("magnify");
  if (recipe.options.contains("bars")) options.bars = parse_duration(recipe.options.at("bars"), "bars");
  for (const auto& [name, bars] : recipe.others) options.others.push_back({name, Bars(bars)});
  options.members = recipe.members;
  options.instruments = recipe.instruments;
  options.symbol_fundings = recipe.symbol_fundings;
  return options;
}

TradingRules trading_rules(const Recipe& recipe) {
  TradingRules rules;
  const std::map<std::string, double*> numbers{{"fee-pct", &rules.fee_pct},
                                               {"round-trip-fee-pct", &rules.round_trip_fee_pct},
                                               {"slippage-pct", &rules.slippage_pct},
                                               {"borrow-pct", &rules.borrow_pct},
                                               {"maintenance-pct", &rules.maintenance_pct},
                                               {"periods-per-year", &rules.periods_per_year},
                                               {"point-value", &rules.point_value},
                                               {"lot", &rules.lot},
                                               {"tick", &rules.tick},
                                               {"slippage-ticks", &rules.slippage_ticks},
                                               {"limit-through-ticks", &rules.limit_through_ticks},
                                               {"fee-per-unit", &rules.fee_per_unit},
                                               {"fee-per-order", &rules.fee_per_order},
                                               {"interest-pct", &rules.interest_pct}};
  const std::map<std::string, std::optional<double>*> optional_numbers{
      {"cash", &rules.cash}, {"maker-fee-pct", &rules.maker_fee_pct}, {"min-fee", &rules.min_fee}};
  for (const auto& [name, value] : recipe.options) {
    if (numbers.contains(name)) {
      *numbers.at(name) = std::stod(value);
    } else if (optional_numbers.contains(name)) {
      *optional_numbers.at(name) = std::stod(value);
    } else if (name == "fill" && value == "close") {
      rules.fill = Fill::kClose;
    } else if (name == "reentry" && value == "fresh") {
      rules.reentry = Reentry::kFresh;
    } else if (name == "entry-bar" && value == "close") {
      rules.entry_bar = EntryBar::kClose;
    } else if (name == "flat-at-session-end") {
      rules.flat_at_session_end = true;
    } else if (name != "session" && name != "bars" && name != "delay" && name != "magnify") {
      throw std::invalid_argument(fmt::format("unknown option: {} {}", name, value));
    }
  }
  return rules;
}

}  // namespace

std::string describe(const Recipe& recipe) {
  std::string text = fmt::format("{}\n{} bars from {}, first close {};", recipe.strategy, recipe.bars.time.size(),
                                 format_time(recipe.bars.time.front()), recipe.bars.close.front());
  for (const auto& [name, value] : recipe.options) text += fmt::format(" --{} {}", name, value);
  if (!recipe.symbols.empty())
    text += fmt::format(" {} symbols, in stretches of {};", recipe.symbols.size(), recipe.stretch);
  if (!recipe.instruments.empty()) text += " --instruments";
  if (recipe.bars.allow_negative) text += " --allow-negative";
  if (!recipe.bars.adjustment.empty()) text += " --adjusted";
  return recipe.funding ? text + " --funding" : text;
}

Scenario::Scenario(const Recipe& recipe, const std::string& shown)
    : stretch_(recipe.stretch), rules_(trading_rules(recipe)) {
  std::vector<std::string> names, extra;
  if (recipe.symbols.empty()) {
    market_ = std::make_unique<Market>(Bars(recipe.bars), market_options(recipe));
  } else {
    std::vector<Symbol> symbols;
    symbols.reserve(recipe.symbols.size());
    for (const auto& [name, bars] : recipe.symbols) symbols.push_back({name, Bars(bars)});
    const Universe universe(std::move(symbols));
    joint_ = std::make_unique<JointMarket>(universe, market_options(recipe));
    names = universe.names();
  }
  windows_ = {whole()};
  for (const SeriesInfo& info : (joint_ ? joint_->series() : market_->series()).subspan(series::kFirstExtra))
    extra.push_back(info.name);
  const std::vector<SeriesId> flags = joint_ ? joint_->flag_series() : market_->flag_series();
  const CompileOptions options{extra, std::stoi(option_or(recipe, "delay", "0")), flags, names};
  const Source strategy{"strategy", recipe.strategy};
  Compiled compiled =
      shown.empty() ? compile(strategy, options) : compile_expression({"shown", shown}, strategy, options);
  program_ = std::move(compiled.program);

  const Grid grid(std::move(compiled.axes));
  const std::size_t width = grid.axes().size();
  rows_ = grid.size();
  parameters_.resize(rows_ * width);
  for (std::size_t row = 0; row < rows_; ++row) grid.point(row, std::span(parameters_).subspan(row * width, width));
}

}  // namespace backsweep::test
