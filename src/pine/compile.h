#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "language/compile.h"
#include "pine/chart.h"

namespace backsweep::pine {

/// One call of `input`.
struct Input {
  enum class Kind : std::uint8_t { kInt, kFloat, kTime, kBool, kText, kSource };

  std::string name;
  std::string title;
  int line = 0;
  Kind kind = Kind::kFloat;
  /// For a kBool, kText or kSource, the position of the default among the labels.
  double default_value = 0;
  std::optional<double> least, most, step;
  std::vector<double> choices;      ///< Of a number with `options`.
  std::vector<std::string> labels;  ///< Of a kBool, kText or kSource.
  bool takes_any_text = false;      ///< A kText with no `options`. Its labels are the default and then `Swept::texts`.
};

/// An input that becomes a parameter. The others are constants, at their defaults.
struct Swept {
  std::string name;
  /// No row may give a number outside these, since they size loops and memory.
  double least = 0, most = 0;
  std::vector<std::string> texts;  ///< For an input that takes any.
};

struct Request {
  Chart chart;
  std::vector<Swept> swept;  ///< A name that no input has is left out of the parameters.
  /// Whether a name is that of a column of the results, and so needs a trailing underscore.
  std::function<bool(const std::string&)> is_column;
  /// If given, it becomes `Program::shown` and the script's orders are left out. It may use the script's global names.
  std::optional<Source> expression;
};

struct Translation {
  Compiled compiled;  ///< Each axis holds its input's default.
  std::vector<Input> inputs;
  TradingRules rules;  ///< As `strategy(...)` declares them.
};

/// Whether it is to be read as Pine Script. Nothing that the strategy language can parse is.
bool is_pine(const Source& strategy);

/// Throws InputError, with the place and the line.
Translation compile(const Source& script, const Request& request);

}  // namespace backsweep::pine
