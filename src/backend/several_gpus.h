#pragma once

#include <functional>
#include <vector>

#include "backend/gpus.h"

namespace backsweep {

/// When the GPUs after the first are opened.
enum class Joining : std::uint8_t {
  kAtOnce,      ///< The failure of any is then an error.
  kOnceItPays,  ///< Starting a GPU takes a few tenths of a second. One that fails, then or later, is left out.
};

/// Makes the back end of `first` share each batch's rows with the `others`, in proportion to their speed. Unless
/// they compute as it does, a row's last bits depend on which one ran it.
Gpu joined(Gpu first, std::vector<std::function<Gpu()>> others, Joining joining);

}  // namespace backsweep
