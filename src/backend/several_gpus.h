#pragma once

#include <functional>
#include <vector>

#include "backend/gpus.h"

namespace backsweep {

/// When the GPUs after the first are opened.
enum class Joining : std::uint8_t {
  kAtOnce,      ///< One that cannot be opened is then an error.
  kOnceItPays,  ///< Starting a GPU takes a few tenths of a second. One that cannot be opened is left out.
};

/// Makes the back end of `first` share each batch's rows with the `others`, in proportion to their speed. They must
/// compute as it does, so that a row's bits do not depend on which one ran it.
Gpu joined(Gpu first, std::vector<std::function<Gpu()>> others, Joining joining);

}  // namespace backsweep
