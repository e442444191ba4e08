#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace backsweep {

/// A strategy's text. It is checked when it is used, since the data decides which series exist.
struct Strategy {
  static constexpr std::size_t kMaxFileBytes = 1 << 20;

  std::string text;
  std::string name = "strategy";  ///< Names it in messages.

  /// Whether it is Pine Script: its name ends in .pine or it has a version line or a declaration, and it is no strategy
  /// in the project's own language.
  bool is_pine() const;
  /// Whether it has a `portfolio(...)` statement. Throws InputError if it cannot be parsed.
  bool is_portfolio() const;

  /// These throw InputError when there is no such strategy.
  static Strategy bundled(std::string_view name);
  static Strategy from_file(const std::string& path);
  /// As the command line does: the file of that name if there is one, otherwise the bundled strategy.
  static Strategy find(const std::string& path_or_name);
};

}  // namespace backsweep
