#pragma once

#include "backsweep/backsweep.h"
#include "values.h"

namespace backsweep::python {

/// A call's keywords, as backsweep/_settings.py leaves them: checked, and only those that were given.
class Settings {
 public:
  explicit Settings(nb::dict given) : given_(std::move(given)) {}

  bool has(const char* name) const { return given_.contains(name); }
  template <typename Value>
  Value get(const char* name) const {
    return has(name) ? nb::cast<Value>(given_[name]) : Value();
  }

  ReadOptions reading() const;
  Options options() const;
  Selection selection() const;
  Search search() const;
  WalkForwardOptions folds() const;

 private:
  std::string text(const char* name, const char* otherwise = "") const;
  TradingRules trading() const;
  MarketOptions market() const;

  nb::dict given_;
};

}  // namespace backsweep::python
