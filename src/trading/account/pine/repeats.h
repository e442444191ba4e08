#pragma once

#include <map>

#include "trading/account/pine/script.h"

namespace backsweep::trading::account::emulator {

/// Most scripts call `strategy.exit` at every close, with levels that only a fill can move. Such a call is run once,
/// and again only after a bar that was run or a call that may have touched its order.
class Repeats {
 public:
  explicit Repeats(const Script& script);

  /// Whether the call would leave its order as it is.
  Flag is_needless(const Command& call) const;
  /// Records whether the same call would be needless from now on.
  void note(const Command& exit, Flag holds);
  void forget_those_touched_by(const Command& call);
  void forget_all();

 private:
  std::map<const Command*, Variable<bool>> is_needless_;
};

}  // namespace backsweep::trading::account::emulator
