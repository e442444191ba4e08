#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "language/pine_commands.h"
#include "pine/builtins/arguments.h"
#include "pine/compile.h"

namespace backsweep::pine {

/// Gathers what a script tells its broker.
class Orders {
 public:
  explicit Orders(Toolkit& tools) : tools_(tools), e_(tools.expressions), v_(tools.values) {}

  static bool is_order(std::string_view function);
  /// Nothing unless it is the declaration, an order or a rule of risk.
  std::optional<Value> call(Arguments& call);
  /// Once every variable has its last value, since an id may be kept in one. No order is placed where `may_act`
  /// fails. Throws InputError.
  void finish(const Script& script, ExprId fails, ExprId may_act, Translation& translation);

 private:
  struct Placed {
    Call call;
    Arguments arguments;
  };

  bool add_risk(Arguments& call);
  void add_commands(const Placed& placed, ExprId may_act);
  /// Each text that the argument may be, and the condition that it is. Without the argument, that is kNoName.
  std::vector<std::pair<Name, ExprId>> names(const Arguments& call, std::string_view parameter);
  Name name_of(const std::string& text);
  void read_amounts(const Arguments& call, Command& command);
  Argument argument(const std::optional<Value>& value, ExprId counts);
  Slot slot(ExprId expr);

  Toolkit& tools_;
  Expressions& e_;
  Values& v_;
  std::deque<Placed> placed_;
  Commands commands_;
  TradingRules rules_;
  const Node* declaration_ = nullptr;
  std::vector<ExprId> values_;
  std::map<ExprId, Slot> slots_;
  std::map<std::string, Name> numbers_;
  bool names_an_entry_ = false;
  std::map<ExprId, std::string> nameless_;  // Stand-ins for the ids that cannot be listed, and do not matter.
};

}  // namespace backsweep::pine
