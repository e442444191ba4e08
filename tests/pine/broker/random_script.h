#pragma once

#include <string>

#include "backsweep/options.h"
#include "support/random.h"

namespace backsweep::test {

/// A Pine script that is nearly all commands, with bars and options to run it on. Its inputs `a` and `b` are swept.
struct RandomScript {
  std::string text;
  BarColumns bars;
  Options options;
};

RandomScript random_script(Random& random);

}  // namespace backsweep::test
