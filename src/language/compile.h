#pragma once

#include <span>
#include <string>

#include "backsweep/parameter.h"
#include "language/grid.h"
#include "language/program.h"

namespace backsweep {

/// Text, and the name that messages give it.
struct Source {
  std::string name;
  std::string text;
};

struct CompileOptions {
  /// Names of the series from `series::kFirstExtra` on.
  std::span<const std::string> extra_series;
  /// Lags every output that is not constant by this many bars.
  int delay = 0;
  /// The series that hold only 1 and 0, and so may stand where a condition belongs.
  std::span<const SeriesId> flag_series;
  /// A portfolio's, in byte order. Empty for one symbol by itself.
  std::span<const std::string> symbols;
  /// A parameter that chooses among named things is compiled for the labels that one of these gives it.
  std::span<const Parameter> params;
};

struct Compiled {
  Program program;
  std::vector<Axis> axes;  ///< The declared values of each parameter.
};

/// Whether it has a `portfolio(...)` statement. Throws InputError if it cannot be parsed.
bool has_portfolio(const Source& strategy);

/// Parses and checks a strategy. Throws InputError with the place and the line.
Compiled compile(const Source& strategy, const CompileOptions& options = {});

/// Compiles one expression into `Program::shown`, with no outputs. It may use the names of `strategy`, which may be
/// empty. Given symbols, it is a portfolio's.
Compiled compile_expression(const Source& expression, const Source& strategy, const CompileOptions& options = {});

}  // namespace backsweep
