#pragma once

#include "backsweep/standing.h"
#include "engine/setup/setup.h"

namespace backsweep {

/// `trace` is a full one of that window, whose bar numbers count from the window's start.
Standing standing_of(const Setup& setup, const Window& window, const Trace& trace);

}  // namespace backsweep
