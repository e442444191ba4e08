#pragma once

#include <span>
#include <string_view>

#include "language/program.h"
#include "language/syntax.h"

namespace backsweep::language {

/// A built-in that is not written in the language itself.
struct Primitive {
  std::string_view signature;  ///< "sma(x, n)", or a bare name.
  Op op = Op::kLiteral;
  int index = 0;  ///< As in Expr; the value of a kLiteral.
  std::string_view meaning;
  std::string_view warm_up;

  std::string_view name() const { return signature.substr(0, signature.find('(')); }
  bool is_function() const { return signature.ends_with(')'); }
};

std::span<const Primitive> primitives();
const Primitive* find_primitive(std::string_view name);

/// The other built-ins, parsed on first use.
const Script& prelude();

/// Whether a call of that built-in reads other symbols, or which symbol it is on.
bool needs_portfolio(std::string_view name);

/// Only the prelude may use a built-in whose name starts with '_'.
inline bool is_private(std::string_view name) { return name.starts_with('_'); }

/// "hma(x, n)", or a bare name.
std::string signature_of(const Statement& def);

}  // namespace backsweep::language
