#include "pine/builtins/arguments.h"

#include <fmt/format.h>

namespace backsweep::pine {

std::optional<Value> Arguments::find(std::string_view parameter) const {
  for (const auto& [own, value] : named) {
    if (own == parameter) return value;
  }
  std::string_view rest = signature;
  for (const Value& value : positional) {
    const std::string_view own = rest.substr(0, rest.find(' '));
    if (own == parameter) return value;
    rest.remove_prefix(std::min(rest.size(), own.size() + 1));
  }
  return {};
}

Value Arguments::operator[](std::string_view parameter) const {
  if (std::optional<Value> value = find(parameter)) return *std::move(value);
  node.place.fail(fmt::format("'{}' needs its argument '{}'", node.name, parameter));
}

const Value& Arguments::at(std::size_t position) const {
  if (position < positional.size()) return positional[position];
  std::string_view rest = signature;
  for (std::size_t i = 0; i < position; ++i)
    rest.remove_prefix(std::min(rest.size(), rest.substr(0, rest.find(' ')).size() + 1));
  for (const auto& [own, value] : named) {
    if (own == rest.substr(0, rest.find(' '))) return value;
  }
  // Older versions have other names, in the same order.
  if (position - positional.size() < named.size()) return named[position - positional.size()].second;
  node.place.fail(fmt::format("'{}' needs more arguments", node.name));
}

}  // namespace backsweep::pine
