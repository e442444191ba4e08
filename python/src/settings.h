#pragma once

#include "backsweep/backsweep.h"
#include "core/option_table.h"
#include "values.h"

namespace backsweep::python {

/// An option's keyword: "fee_pct" for "--fee-pct".
std::string keyword_of(std::string_view option);

/// The keywords that would give these rules.
nb::dict keywords_of(const TradingRules& rules);

/// A call's keywords, as backsweep/_settings.py leaves them: checked, and only those that were given.
class Settings {
 public:
  explicit Settings(nb::dict given) : given_(std::move(given)) {}

  bool has(const char* name) const { return given_.contains(name); }
  template <typename Value>
  Value get(const char* name) const {
    return has(name) ? nb::cast<Value>(given_[name]) : Value();
  }

  /// All but `params` and the keywords that hold tables.
  OptionValues values() const;
  /// With those.
  Options options() const;

 private:
  nb::dict given_;
};

}  // namespace backsweep::python
