#pragma once

#include <cstdint>

#include "plan/arithmetic.h"

namespace backsweep::plan {

/// The scale as a factor on one column.
Term one_term(const Builder& builder, const Scale& scale);
/// The scale times the magnitude of a column.
Scale scale_times(const Builder& builder, const Scale& scale, NodeId column);
/// The scale over the magnitude of a column where `valid` holds, else 0.
Scale scale_over(const Builder& builder, const Scale& scale, NodeId column, Mask valid);

/// `now`, except at the bars where the column `earlier` is far larger: there it is that.
Scale covering(const Builder& builder, const Scale& now, NodeId earlier);

/// A value's scale, raised to its magnitude unless it is anchored. Windows and lags cover this.
Scale size_of(const Builder& builder, const Expr& expr, const Value& value);

/// Whether the data prove that no window of this many bars meets a far larger scale than its newest.
/// Such a window needs no cover, which is the case for ordinary prices.
bool is_steady_over(const Builder& builder, const Scale& scale, std::int64_t bars);

/// What a lag or window does to its input's sizes to find the one that it must cover.
inline Op cover_of(Op op) { return op == Op::kLag || op == Op::kEma || op == Op::kRma ? op : Op::kHighest; }

}  // namespace backsweep::plan
