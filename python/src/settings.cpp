#include "settings.h"

namespace backsweep::python {

std::string Settings::text(const char* name, const char* otherwise) const {
  return has(name) ? bytes_of(nb::object(given_[name])) : otherwise;
}

ReadOptions Settings::reading() const {
  return {.columns = text("columns"),
          .time_format = text("time_format"),
          .decimal = text("decimal"),
          .timezone = text("timezone"),
          .repair = get<bool>("repair"),
          .adjusted = get<bool>("adjusted")};
}

TradingRules Settings::trading() const {
  return {.fill = parse_fill(text("fill", "next-open")),
          .fee_pct = get<double>("fee_pct"),
          .round_trip_fee_pct = get<double>("round_trip_fee_pct"),
          .slippage_pct = get<double>("slippage_pct"),
          .borrow_pct = get<double>("borrow_pct"),
          .maintenance_pct = get<double>("maintenance_pct"),
          .reentry = parse_reentry(text("reentry", "level")),
          .entry_bar = parse_entry_bar(text("entry_bar", "worst")),
          .flat_at_session_end = get<bool>("flat_at_session_end"),
          .periods_per_year = get<double>("periods_per_year")};
}

MarketOptions Settings::market() const {
  MarketOptions market{.session = text("session")};
  if (has("bars")) market.bars = parse_duration(text("bars"), "--bars");
  if (has("funding")) market.funding = get<Funding>("funding");
  for (const auto [name, bars] : get<nb::dict>("others"))
    market.others.push_back({bytes_of(name), nb::cast<Bars>(bars)});
  return market;
}

Options Settings::options() const {
  Options options{.trading = trading(),
                  .market = market(),
                  .common_start = get<bool>("common_start"),
                  .delay = get<int>("delay"),
                  .backend = parse_backend(text("backend", "auto")),
                  .threads = get<int>("threads"),
                  .precision = parse_precision(text("precision", "f64"))};
  for (Column& axis : columns_from(get<nb::dict>("params"))) {
    options.params.push_back({std::move(axis.name), std::move(axis.values)});
  }
  if (has("start")) options.from = parse_time(text("start"), "--from");
  if (has("end")) options.to = parse_time(text("end"), "--to");
  return options;
}

Selection Settings::selection() const {
  Selection selection{.where = text("where"),
                      .sort = text("sort"),
                      .top = get<std::uint64_t>("top"),
                      .verify = get<std::uint64_t>("verify"),
                      .checkpoint = text("checkpoint")};
  for (const nb::handle name : get<nb::list>("metrics")) selection.metrics.push_back(bytes_of(name));
  if (has("shard")) {
    selection.shard = parse_shard(text("shard"));
    selection.shard->in_order = !get<bool>("will_merge");
  }
  return selection;
}

Search Settings::search() const {
  return {parse_search(text("search", "grid")), get<std::uint64_t>("budget"), get<std::uint64_t>("seed")};
}

WalkForwardOptions Settings::folds() const {
  const auto length = [&](const char* name) { return parse_length(text(name, "0"), std::string("--") + name); };
  return {length("train"), length("test"), length("gap"), get<bool>("anchored"), search()};
}

}  // namespace backsweep::python
