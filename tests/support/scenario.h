#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/backend.h"
#include "language/compile.h"

namespace backsweep::test {

/// What a user would hand to a sweep, as plain data that a test can change.
struct Recipe {
  std::string strategy;
  BarColumns bars;
  std::map<std::string, BarColumns> others;
  std::optional<Funding> funding;
  /// Named and written as on the command line, without the dashes: {"fee-pct", "0.1"}. A flag's value is ignored.
  std::map<std::string, std::string> options;

  /// A portfolio's, in place of `bars`.
  std::map<std::string, BarColumns> symbols;
  std::optional<Members> members;
  std::vector<Instrument> instruments;
  std::vector<SymbolFunding> symbol_fundings;
  int stretch = 0;  ///< As in Job.
};

/// The strategy, options and shape of the data, for a failure's message.
std::string describe(const Recipe& recipe);

/// A recipe made ready for a back end.
class Scenario {
 public:
  /// With `shown`, it holds that expression, which may use the strategy's names, and no outputs.
  explicit Scenario(const Recipe& recipe, const std::string& shown = "");

  Job job() const {
    return {.program = program_, .market = market(), .rules = rules_, .joint = joint_.get(), .stretch = stretch_};
  }
  const Timeline& bars() const { return market().bars(); }
  Window whole() const { return {0, bars().size()}; }
  /// Every combination, in the one window that holds every bar.
  Batch batch() const { return {.rows = rows_, .parameters = parameters_, .windows = windows_}; }
  std::span<const double> row(std::size_t index) const { return batch().row(index); }

 private:
  const Market& market() const { return joint_ ? joint_->calendar() : *market_; }

  std::unique_ptr<Market> market_;
  std::unique_ptr<JointMarket> joint_;
  int stretch_;
  TradingRules rules_;
  Program program_;
  std::size_t rows_ = 0;
  std::vector<double> parameters_;
  std::vector<Window> windows_;
};

inline const Progress kNoProgress = [](double /*rows*/) {};

}  // namespace backsweep::test
