#pragma once

#include "plan/arithmetic.h"

// Powers and trigonometry, with their scales. The first bar is left to the caller.

namespace backsweep::plan {

Value exponential(const Builder& builder, const Value& a);
Value power(const Builder& builder, const Value& base, const Value& exponent);
/// A Kind::kSin or Kind::kCos.
Value wave(const Builder& builder, Kind kind, const Value& angle);
Value arc_tangent(const Builder& builder, const Value& a);

}  // namespace backsweep::plan
