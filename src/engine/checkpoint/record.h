#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "backsweep/error.h"
#include "core/spelling.h"
#include "trading/outcome.h"

namespace backsweep {

/// For a record whose checksum holds, but not its sense.
[[noreturn]] inline void refuse_contents() {
  throw InputError(mention("--checkpoint"), "a record does not fit this sweep", "delete the file to start again");
}

/// Values on their way to or from a checkpoint. The same calls write and read, so the two cannot drift apart.
/// Every number takes 8 bytes, and a list or text starts with its length.
class CheckpointRecord {
 public:
  static_assert(std::endian::native == std::endian::little);

  CheckpointRecord() = default;
  explicit CheckpointRecord(std::string stored, bool is_of_first_rules = false)
      : bytes_(std::move(stored)), is_reading_(true), is_of_first_rules_(is_of_first_rules) {}

  bool is_reading() const { return is_reading_; }
  const std::string& bytes() const { return bytes_; }

  template <typename... Values>
  void carry(Values&... values) {
    (carry_one(values), ...);
  }

  /// Writes the values from `first` on, or reads them into those places.
  template <typename Value, typename Allocator>
  void carry_from(std::size_t first, std::vector<Value, Allocator>& values) {
    values.resize(first + carry_length(values.size() - first), Value());
    if constexpr (std::is_arithmetic_v<Value> && sizeof(Value) == 8) {
      carry_bytes(values.data() + first, (values.size() - first) * sizeof(Value));
    } else {
      for (std::size_t i = first; i < values.size(); ++i) carry_one(values[i]);
    }
  }

 private:
  void require_left(std::uint64_t size) const {
    if (is_reading_ && size > bytes_.size() - place_) refuse_contents();
  }

  void carry_bytes(void* data, std::size_t size) {
    if (size == 0) return;
    require_left(size);
    is_reading_ ? void(std::memcpy(data, bytes_.data() + place_, size))
                : void(bytes_.append(static_cast<const char*>(data), size));
    place_ += size;
  }

  std::size_t carry_length(std::uint64_t length) {
    carry_one(length);
    require_left(length);
    return length;
  }

  template <typename Number>
    requires std::is_arithmetic_v<Number>
  void carry_one(Number& number) {
    auto wide = static_cast<std::conditional_t<std::is_floating_point_v<Number>, double, std::uint64_t>>(number);
    carry_bytes(&wide, sizeof wide);
    number = static_cast<Number>(wide);
  }
  template <typename Value, typename Allocator>
  void carry_one(std::vector<Value, Allocator>& values) {
    carry_from(0, values);
  }
  void carry_one(std::string& text) {
    text.resize(carry_length(text.size()));
    carry_bytes(text.data(), text.size());
  }
  void carry_one(BlockSums& sums) { carry(sums.returns, sums.squares); }
  void carry_one(Notices& notices) {
    // The first version had five counts. The number of any others takes the top byte of the fifth.
    constexpr std::size_t kFirstCounts = 5;
    constexpr int kShift = 56;
    constexpr auto kCounts = Notices::members();
    std::size_t more = kCounts.size() - kFirstCounts;
    while (more > 0 && notices.*kCounts[kFirstCounts + more - 1] == 0) --more;
    std::uint64_t packed = notices.entry_bar_stops + (std::uint64_t{more} << kShift);
    if (is_reading_) notices = {};
    carry(notices.skipped_no_room, notices.skipped_liquidated, notices.skipped_no_size, notices.touched_both, packed);
    notices.entry_bar_stops = packed % (std::uint64_t{1} << kShift);
    for (std::size_t count = kFirstCounts; count < kFirstCounts + (packed >> kShift); ++count) {
      std::int64_t unknown = 0;
      carry_one(count < kCounts.size() ? notices.*kCounts[count] : unknown);
    }
  }
  void carry_one(Outcome& outcome) {
    // The first version had 13 metrics. The number of any others takes the unused half of the first decision's bytes.
    constexpr std::size_t kFirstMetrics = 13;
    std::size_t more = kMetricCount - kFirstMetrics;
    while (more > 0 && outcome.metrics[kFirstMetrics + more - 1] == Outcome::kNotKept) --more;
    std::uint64_t packed = outcome.first_decision + (std::uint64_t{more} << 32);
    if (is_reading_) outcome.metrics.fill(Outcome::kNotKept);
    carry_bytes(outcome.metrics.data(), kFirstMetrics * sizeof(double));
    carry(outcome.notices, outcome.fingerprint, packed);
    outcome.first_decision = static_cast<std::int32_t>(packed);
    for (std::size_t metric = kFirstMetrics; metric < kFirstMetrics + (packed >> 32); ++metric) {
      double unknown = 0;
      carry_one(metric < kMetricCount ? outcome.metrics[metric] : unknown);
    }
    if (is_of_first_rules_) outcome[Metric::kCagrPct] = outcome[Metric::kCalmar] = Outcome::kNotKept;
  }

  std::string bytes_;
  std::size_t place_ = 0;
  bool is_reading_ = false;
  bool is_of_first_rules_ = false;
};

}  // namespace backsweep
