#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "language/compile.h"
#include "language/pine_commands.h"
#include "pine/chart.h"

namespace backsweep::pine {

class Plots;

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
  bool takes_any_text = false;      ///< A kText with no `options`. Its labels are the default and those given.
};

struct Request {
  Chart chart;
  /// The inputs that become parameters; the others are constants, at their defaults. No row may give a number beyond
  /// these, since they size loops and memory. A name that no input has is left out.
  std::vector<Parameter> swept;
  /// Whether a name is that of a column of the results, and so needs a trailing underscore.
  std::function<bool(const std::string&)> is_column;
  /// If given, it becomes `Program::shown` and the script's orders are left out. It may use the script's global names.
  std::optional<Source> expression;
  /// If given, it takes the program, with the script's plots.
  Plots* plots = nullptr;
  bool starts_late = false;  ///< Trading may start after the first bar.
  int delay = 0;             ///< The orders see the market so many bars late, and the account as it is.
};

/// One way in which the script may fail.
struct Failure {
  std::string cause;  ///< With its place.
  Slot holds = kNoSlot;
};

struct Translation {
  Compiled compiled;  ///< Each axis holds the labels that were given, or else its input's default.
  std::vector<Input> inputs;
  std::vector<Failure> failures;
  TradingRules rules;  ///< As `strategy(...)` declares them.
};

/// The label of a kTime's value, which is in milliseconds.
std::string time_label(double milliseconds);

/// Whether it is to be read as Pine Script. Nothing that the strategy language can parse is.
bool is_pine(const Source& strategy);

/// Throws InputError, with the place and the line.
Translation compile(const Source& script, const Request& request);

}  // namespace backsweep::pine
