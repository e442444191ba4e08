#include "settings.h"

#include <algorithm>
#include <array>

#include "bindings.h"
#include "core/option_values.h"
#include "spelling.h"

namespace backsweep::python {
namespace {

void read_value(const OptionInfo& option, nb::handle value, OptionValues& values) {
  if (option.field.set_number != nullptr) return option.field.set_number(nb::cast<double>(value), values);
  if (option.field.kind == OptionKind::kFlag) return option.read(nb::cast<bool>(value) ? "yes" : "no", values);
  if (option.name == "--verify") {
    values.selection.verify = nb::cast<std::uint64_t>(value);
  } else if (option.field.kind != OptionKind::kNames) {
    option.read(bytes_of(value), values);
  } else if (nb::len(value) > 0) {
    option.read(bytes_of(nb::str(",").attr("join")(value)), values);
  }
}

nb::list describe_options() {
  constexpr auto kKinds =
      std::to_array({"own", "text", "flag", "number", "count", "choice", "time", "length", "names"});
  nb::list rows;
  for (const OptionInfo& option : all_options()) {
    if (!option.name.starts_with("--")) continue;
    rows.append(nb::make_tuple(text_of(keyword_of(option.name)), text_of(option.name),
                               kKinds[static_cast<std::size_t>(option.field.kind)], text_of(option.value),
                               option.commands, text_of(option.group), option.range.least, option.range.most));
  }
  return rows;
}

nb::list deciding_keywords(const nb::dict& given) {
  const OptionValues values = Settings(given).values();
  nb::list keywords;
  for (const OptionInfo& option : all_options()) {
    if (option.group != kReadingGroup && option.decides_rows(values)) keywords.append(text_of(keyword_of(option.name)));
  }
  return keywords;
}

}  // namespace

std::string keyword_of(std::string_view option) {
  // Python keeps the first two names for itself, and the others take several values here.
  if (option == "--from") return "start";
  if (option == "--with") return "others";
  if (option == "--to") return "end";
  if (option == "--param") return "params";
  std::string keyword(option.substr(2));
  std::replace(keyword.begin(), keyword.end(), '-', '_');
  return keyword;
}

nb::dict keywords_of(const TradingRules& rules) {
  const OptionValues values{.options = {.trading = rules}};
  nb::dict keywords;
  for (const OptionInfo& option : all_options()) {
    if (!option.is(kAlwaysReported) && !option.decides_rows(values)) continue;
    const std::optional<double> number = option.field.number != nullptr ? option.field.number(values) : std::nullopt;
    const nb::str keyword = text_of(keyword_of(option.name));
    if (option.field.kind == OptionKind::kFlag) {
      keywords[keyword] = true;
    } else {
      keywords[keyword] = number ? nb::cast(*number) : nb::object(text_of(option.text(values)));
    }
  }
  return keywords;
}

OptionValues Settings::values() const {
  OptionValues values;
  for (const OptionInfo& option : all_options()) {
    if (!option.has_field()) continue;
    const std::string keyword = keyword_of(option.name);
    if (!has(keyword.c_str())) continue;
    read_value(option, nb::object(given_[keyword.c_str()]), values);
    values.note_given(option.name);
  }
  if (values.selection.shard) values.selection.shard->in_order = !get<bool>("will_merge");
  values.finish();
  return values;
}

Options Settings::options() const {
  Options options = values().options;
  for (Column& axis : columns_from(get<nb::dict>("params"))) {
    options.params.push_back({std::move(axis.name), std::move(axis.values), std::move(axis.labels)});
  }
  if (has("funding")) options.market.funding = get<Funding>("funding");
  for (const auto [name, funding] : get<nb::dict>("symbol_fundings")) {
    options.market.symbol_fundings.push_back({bytes_of(name), nb::cast<Funding>(funding)});
  }
  if (has("members")) options.market.members = get<Members>("members");
  for (const nb::handle each : get<nb::list>("instruments"))
    options.market.instruments.push_back(nb::cast<Instrument>(each));
  for (const auto [name, bars] : get<nb::dict>("others")) {
    options.market.others.push_back({bytes_of(name), nb::cast<Bars>(bars)});
  }
  if (has("benchmark")) {
    const auto named = get<nb::tuple>("benchmark");
    options.benchmark = {bytes_of(nb::object(named[0])), nb::cast<Bars>(named[1])};
  }
  return options;
}

void bind_options(nb::module_& module) {
  set_speller(&as_python);
  module.def("options", &describe_options);
  module.def("deciding_keywords", &deciding_keywords);
}

}  // namespace backsweep::python
