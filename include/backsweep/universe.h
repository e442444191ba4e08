#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backsweep/bars.h"

namespace backsweep {

struct Symbol {
  std::string name;
  Bars bars;
};

/// Checked, immutable symbols, in the byte order of their names. Copies share their memory.
class Universe {
 public:
  static constexpr std::size_t kMaxSymbols = 20'000;

  /// `source` names them all in messages. Throws InputError for no symbols or too many, or a name that is empty or
  /// given twice.
  explicit Universe(std::vector<Symbol> symbols, std::string source = "universe");

  std::span<const Symbol> symbols() const { return *symbols_; }
  std::size_t size() const { return symbols_->size(); }
  const std::string& source() const { return source_; }
  std::vector<std::string> names() const;
  /// Its position in `symbols()`.
  std::optional<std::size_t> find(std::string_view name) const;

 private:
  std::shared_ptr<const std::vector<Symbol>> symbols_;
  std::string source_;
};

/// A span of dates, both included, in which a symbol is in an index. They are midnights in UTC.
struct Membership {
  std::string symbol;
  Time first = 0;
  std::optional<Time> last;
};

/// What a strategy reads as `member`. A symbol may have several spans, and names that the data lacks are ignored.
struct Members {
  std::string source = "members";
  std::vector<Membership> spans;
};

/// One symbol's own values for these TradingRules.
struct Instrument {
  std::string symbol;
  std::optional<double> point_value;
  std::optional<double> lot;
  std::optional<double> tick;
  std::optional<double> fee_per_unit;
};

struct SymbolFunding {
  std::string symbol;
  Funding funding;
};

}  // namespace backsweep
