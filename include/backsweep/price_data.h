#pragma once

#include <concepts>
#include <string>
#include <utility>

#include "backsweep/bars.h"
#include "backsweep/universe.h"

namespace backsweep {

/// What a call trades on. Give `Bars`, a `Symbol` or a `Universe` in its place. Copies share their memory.
class PriceData {
 public:
  PriceData(Universe universe) : universe_(std::move(universe)) {}
  /// A symbol with no name, like plain bars, is named after their `source`.
  PriceData(const Symbol& symbol) : universe_({{name_of(symbol), symbol.bars}}, symbol.bars.columns().source) {}
  template <std::convertible_to<const Bars&> SomeBars>
  PriceData(const SomeBars& bars) : PriceData(Symbol{"", bars}) {}

  const Universe& universe() const { return universe_; }

 private:
  static std::string name_of(const Symbol& symbol) {
    if (!symbol.name.empty()) return symbol.name;
    return symbol.bars.columns().source.empty() ? "data" : symbol.bars.columns().source;
  }

  Universe universe_;
};

}  // namespace backsweep
