#include "data/demo.h"

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "data/pages.h"

namespace backsweep::embedded {
std::string_view demo_series();
}

namespace backsweep::data {
namespace {

BarColumns demo_columns() {
  static_assert(std::endian::native == std::endian::little);
  constexpr Time kStart = 19'723 * kDay;  // 2024-01-01
  const std::string_view bytes = embedded::demo_series();
  const std::size_t count = bytes.size() / (sizeof(double) + 3 * sizeof(std::int16_t));

  BarColumns bars{.source = "demo"};
  const auto make_room = [&](auto& column) {
    reserve_pages(column, count, count);
    column.resize(count);
  };
  make_room(bars.time);
  for (auto* column : {&bars.open, &bars.high, &bars.low, &bars.close, &bars.volume}) make_room(*column);
  for (std::size_t bar = 0; bar < count; ++bar) bars.time[bar] = kStart + static_cast<Time>(bar) * kMinute;
  std::memcpy(bars.close.data(), bytes.data(), count * sizeof(double));

  const char* next = bytes.data() + count * sizeof(double);
  for (std::vector<double>* prices : {&bars.open, &bars.high, &bars.low}) {
    for (std::size_t bar = 0; bar < count; ++bar, next += sizeof(std::int16_t)) {
      std::int16_t cents = 0;
      std::memcpy(&cents, next, sizeof cents);
      (*prices)[bar] = (static_cast<std::int32_t>(bars.close[bar] * 100) + cents) / 100.0;
    }
  }
  return bars;
}

}  // namespace

Reading read_demo(const ReadOptions& options) {
  BarColumns columns = demo_columns();
  columns.allow_negative = options.allow_negative;
  return bundled_reading(Bars(std::move(columns)), "bundled random walk", options);
}

Reading bundled_reading(const Bars& bars, std::string layout, const ReadOptions& options) {
  Reading reading{.bars = bars, .layout = {std::move(layout)}};
  for (const char* name : {"time", "open", "high", "low", "close"}) reading.columns.push_back({name, name, "bundled"});
  if (bars.has_volume()) reading.columns.push_back({"volume", "volume", "bundled"});
  if (options.adjusted || options.times != Times::kAuto || options.price_divisor != 0 ||
      !(options.columns + options.time_format + options.decimal + options.timezone + options.encoding + options.blanks)
           .empty()) {
    reading.warnings.push_back(bars.columns().source +
                               ": the options for reading a file change nothing in the bundled series");
  }
  return reading;
}

}  // namespace backsweep::data
