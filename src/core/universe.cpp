#include "backsweep/universe.h"

#include <fmt/format.h>

#include <algorithm>

#include "backsweep/error.h"
#include "core/count.h"

namespace backsweep {

Universe::Universe(std::vector<Symbol> symbols, std::string source) : source_(std::move(source)) {
  if (symbols.empty()) throw InputError(source_, "there are no symbols", "give at least one");
  if (symbols.size() > kMaxSymbols) {
    throw InputError(
        source_,
        fmt::format("{} symbols are past the limit of {}", with_commas(symbols.size()), with_commas(kMaxSymbols)),
        "use fewer");
  }
  std::ranges::stable_sort(symbols, {}, &Symbol::name);
  if (symbols.front().name.empty())
    throw InputError(symbols.front().bars.columns().source, "this symbol has no name", "give it one");
  if (const auto twice = std::ranges::adjacent_find(symbols, {}, &Symbol::name); twice != symbols.end()) {
    throw InputError("",
                     fmt::format("the symbol '{}' is given twice, by {} and by {}", twice->name,
                                 twice->bars.columns().source, std::next(twice)->bars.columns().source),
                     "leave one out, or rename it");
  }
  symbols_ = std::make_shared<const std::vector<Symbol>>(std::move(symbols));
}

std::vector<std::string> Universe::names() const {
  std::vector<std::string> names;
  names.reserve(size());
  for (const Symbol& symbol : symbols()) names.push_back(symbol.name);
  return names;
}

std::optional<std::size_t> Universe::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(*symbols_, name, {}, &Symbol::name);
  if (found == symbols_->end() || found->name != name) return std::nullopt;
  return found - symbols_->begin();
}

}  // namespace backsweep
