#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "language/place.h"

namespace backsweep::pine {

/// A statement or an expression as it was written.
struct Node {
  /// The comments give `name`, and then the parts. One in brackets may be null.
  enum class Kind : std::uint8_t {
    kNumber,
    kText,      ///< What the quotes hold, or a colour.
    kName,      ///< With its dots.
    kField,     ///< The field; what it is of, and then a method's arguments.
    kCall,      ///< The function; its arguments.
    kNamed,     ///< A parameter; its argument, or in a kFunction [its default].
    kUnary,     ///< The operator; its operand.
    kBinary,    ///< Likewise.
    kHistory,   ///< The series, the offset.
    kTuple,     ///< The items.
    kBlock,     ///< The statements.
    kIf,        ///< The condition, a branch, [the other]. It stands for `?:` too.
    kSwitch,    ///< [The subject], then for each case [its test] and its branch.
    kFor,       ///< The counter; from, to, [by], the body.
    kForIn,     ///< The collection, the body.
    kWhile,     ///< The condition, the body.
    kBreak,     ///< Also `continue`, by its name.
    kDeclare,   ///< The variable; its value.
    kUnpack,    ///< The value, then a kName for each item.
    kAssign,    ///< The variable; its value. `+=` and the like are written out.
    kFunction,  ///< Its name; the body, then a kNamed for each parameter.
    kEnum,      ///< Its name; a kName for each member.
    kType,      ///< Its name.
    kImport,    ///< The name by which the script calls the library.
  };

  Kind kind = Kind::kNumber;
  language::TextPlace place;
  std::string name;
  std::vector<const Node*> parts;
  std::string type;  ///< As a kDeclare or a parameter gives it, if it does.
  double number = 0;
  bool is_kept = false;  ///< Declared with `var` or `varip`.

  /// Calls `visit` with this node and all below it, in the order of the text.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::vector<const Node*> waiting{this}; !waiting.empty();) {
      const Node& node = *waiting.back();
      waiting.pop_back();
      visit(node);
      std::copy_if(node.parts.rbegin(), node.parts.rend(), std::back_inserter(waiting),
                   [](const Node* part) { return part != nullptr; });
    }
  }
};

struct Script {
  int version = 1;
  std::deque<Node> nodes;
  const Node* top = nullptr;  ///< A kBlock.
};

/// Throws InputError. The source must outlive the script.
Script parse(const Source& source);

}  // namespace backsweep::pine
