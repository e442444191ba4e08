#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "backsweep/time.h"

namespace backsweep {

/// A numeric column beyond prices and volume. NaN is a blank, which carries the last value forward.
struct Column {
  std::string name;
  std::vector<double> values;
  /// Of a parameter that chooses among named things. Each value is then a position among these.
  std::vector<std::string> labels;
};

/// Which moment of a bar its time marks. See docs/timeframes.md.
enum class Times : std::uint8_t { kAuto, kOpen, kClose };

/// What `Bars` are made from. Only `time` and `close` are required.
struct BarColumns {
  std::string source = "data";  ///< Names the data in messages.
  std::vector<Time> time;       ///< Rising. Each bar's opening time, unless `times` says otherwise.
  std::vector<double> open;     ///< Left empty, it is the close; likewise high and low.
  std::vector<double> high;
  std::vector<double> low;
  std::vector<double> close;
  std::vector<double> volume;  ///< Left empty, it is 0.
  std::vector<Column> extra;
  bool zone_known = true;  ///< False where times were written with no zone and taken as UTC.
  /// With kClose, `Bars` moves the times of bars shorter than a day to `end`, and puts their opening times in `time`.
  Times times = Times::kAuto;
  std::vector<Time> end;  ///< Each bar's closing time, for bars shorter than a day. Left empty, it is worked out.
  /// For bars of a day or more: how far their own clock is ahead of UTC, which decides their dates. May be left empty.
  std::vector<Time> utc_offset;
  /// For adjusted prices: each bar's adjusted close over its close as traded. Otherwise it is left empty.
  std::vector<double> adjustment;
  bool allow_negative = false;  ///< Prices may be negative or 0, as a spread's are.
};

/// The blanks of an extra column that come after its first value, and so read the value before them.
struct Blanks {
  std::size_t given = 0;  ///< Cells that were not blank.
  std::size_t inside = 0;
  std::size_t longest_inside = 0;
  std::size_t at_end = 0;
};

/// Checked, immutable price bars. Copies share their memory.
class Bars {
 public:
  /// Bar numbers are 32-bit inside the back ends.
  static constexpr std::size_t kMaxCount = 1'000'000'000;

  /// Throws InputError unless times rise, prices are finite and (without `allow_negative`) above 0, and each bar's
  /// range holds its open and close.
  explicit Bars(BarColumns columns);

  /// Every column at full length. In `extra`, only leading values are NaN.
  const BarColumns& columns() const { return *columns_; }
  std::size_t size() const { return columns_->time.size(); }
  /// The commonest step between bars; the shortest of them on a draw, and a day for a single bar.
  /// Calendar months give a multiple of kMonth.
  Time interval() const { return interval_; }
  /// Of `columns().extra[column]`.
  const Blanks& blanks(std::size_t column) const { return blanks_[column]; }
  /// False where volume is absent or all 0.
  bool has_volume() const { return has_volume_; }
  double lowest_price() const { return lowest_price_; }
  double highest_price() const { return highest_price_; }

 private:
  std::shared_ptr<const BarColumns> columns_;
  std::vector<Blanks> blanks_;
  Time interval_ = kDay;
  bool has_volume_ = false;
  double lowest_price_ = 0;
  double highest_price_ = 0;
};

/// An exchange's funding history. At each time, longs pay shorts that fraction of the position's value.
struct Funding {
  std::string source = "funding";
  std::vector<Time> time;  ///< Rising.
  std::vector<double> rate;
  std::vector<std::string> warnings;  ///< From reading it. A result that uses it repeats them.
};

}  // namespace backsweep
