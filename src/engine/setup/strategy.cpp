#include "backsweep/strategy.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <vector>

#include "backsweep/catalog.h"
#include "backsweep/error.h"
#include "core/count.h"
#include "core/spelling.h"
#include "core/suggest.h"
#include "engine/setup/names.h"
#include "language/compile.h"
#include "pine/compile.h"

namespace backsweep {
namespace {

std::vector<std::string> bundled_names() {
  std::vector<std::string> names;
  for (const BundledStrategy& strategy : bundled_strategies()) names.emplace_back(strategy.name);
  return names;
}

}  // namespace

bool Strategy::is_pine() const { return pine::is_pine({name, text}); }

bool Strategy::is_portfolio() const { return !is_pine() && has_portfolio({name, text}); }

Strategy Strategy::bundled(std::string_view name) {
  const BundledStrategy& found = bundled_strategies()[find_name(name, bundled_names(), "strategies", "name")];
  return {std::string(found.text), std::string(name)};
}

Strategy Strategy::from_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  Strategy strategy{.name = path};
  for (std::array<char, 4096> chunk{}; file && strategy.text.size() <= kMaxFileBytes;) {
    strategy.text.append(chunk.data(), file.read(chunk.data(), chunk.size()).gcount());
  }
  if (strategy.text.size() > kMaxFileBytes) {
    throw InputError(path, fmt::format("past the limit of {} for a strategy", count_of(kMaxFileBytes, "byte")),
                     "name the strategy first, then the data");
  }
  if (!file.eof()) throw InputError(path, fmt::format("cannot read the strategy: {}", std::strerror(errno)), "");
  return strategy;
}

Strategy Strategy::find(const std::string& path_or_name) {
  struct stat file{};
  if (stat(path_or_name.c_str(), &file) == 0 && !S_ISDIR(file.st_mode)) return from_file(path_or_name);
  if (find_bundled_strategy(path_or_name) != nullptr) return bundled(path_or_name);
  const auto nearest = nearest_name(path_or_name, bundled_names());
  throw InputError(
      "", fmt::format("'{}' is neither a strategy file nor a bundled strategy", path_or_name),
      nearest ? fmt::format("did you mean '{}'?", *nearest) : "check the path, or see " + mention(kStrategiesCommand));
}

}  // namespace backsweep
