#pragma once

#include <span>

#include "plan/arithmetic.h"

namespace backsweep::plan {

/// False for a lone `prev`, which is a lag, and for a cycle of one condition, which is a latch.
bool needs_steps(const Program& program, const Group& group);

/// Of a numeric `prev` with these columns. `cover` may be absent.
Value prev_value(const Builder& builder, NodeId column, NodeId cover, const Value& seed);
bool needs_cover(const Builder& builder, const Expr& prev, const Value& seed);

/// Lowers the members of a group that needs no steps into `values`, which is by expression and already holds the
/// group's inputs.
void lower_group(const Builder& builder, const Program& program, const Group& group, std::span<Value> values);

/// The value of a `prev` that gives `seed` before bar `from`, and `earlier`, whose scale it covers, from there on.
Value seeded(const Builder& builder, const Expr& prev, int from, const Value& earlier, const Value& seed);

int start_of(const Group& group, std::span<const Value> values);

}  // namespace backsweep::plan
