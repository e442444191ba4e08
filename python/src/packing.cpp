#include "packing.h"

#include <fmt/format.h>

#include <cstring>
#include <tuple>
#include <type_traits>

#include "backsweep/sweep.h"

namespace backsweep::python {
namespace {

// Structured bindings stop compiling when a struct gains a field, so none can be forgotten.
auto fields_of(Column& column) {
  // Bars have no labels, and their pickles keep the form that they had before there were any.
  [[maybe_unused]] auto& [name, values, labels] = column;
  return std::tie(name, values);
}

auto fields_of(Funding& funding) {
  auto& [source, time, rate, warnings] = funding;
  return std::tie(source, time, rate, warnings);
}

auto fields_of(Membership& span) {
  auto& [symbol, first, last] = span;
  return std::tie(symbol, first, last);
}

auto fields_of(Members& members) {
  auto& [source, spans] = members;
  return std::tie(source, spans);
}

auto fields_of(Instrument& instrument) {
  auto& [symbol, point_value, lot, tick, fee_per_unit] = instrument;
  return std::tie(symbol, point_value, lot, tick, fee_per_unit);
}

auto fields_of(BarColumns& bars) {
  auto& [source, time, open, high, low, close, volume, extra, zone_known, times, end, utc_offset, adjustment,
         allow_negative] = bars;
  return std::tie(source, time, open, high, low, close, volume, extra, zone_known, times, end, utc_offset, adjustment,
                  allow_negative);
}

auto fields_of(ShardPart& part) {
  auto& [shard, whole_combinations, ranks, findings] = part;
  return std::tie(shard, whole_combinations, ranks, findings);
}

auto fields_of(SweepResult& result) {
  auto& [parameters, metrics, index, combinations, matched, verified, resumed, period, common_start, backend,
         backend_reason, parity, notices, warnings, part, rules] = result;
  return std::tie(parameters, metrics, index, combinations, matched, verified, resumed, period, common_start, backend,
                  backend_reason, parity, notices, warnings, part, rules);
}

// `copy(address, bytes)` either writes or reads, so one walk serves both ways. Writing changes nothing.
template <typename Value, typename Copy>
void walk(Value& value, const Copy& copy) {
  if constexpr (std::is_trivially_copyable_v<Value>) {
    copy(&value, sizeof value);
  } else if constexpr (requires { value.has_value(); }) {
    bool is_there = value.has_value();
    walk(is_there, copy);
    if (is_there) walk(value ? *value : value.emplace(), copy);
  } else if constexpr (requires { value.size(); }) {
    std::size_t size = value.size();
    walk(size, copy);
    if (size != value.size()) value.resize(size);
    if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
      if (size > 0) copy(value.data(), size * sizeof value.front());
    } else {
      for (auto& item : value) walk(item, copy);
    }
  } else {
    std::apply([&](auto&... fields) { (walk(fields, copy), ...); }, fields_of(value));
    if constexpr (std::is_same_v<Value, SweepResult>) {
      for (Column& column : value.parameters) walk(column.labels, copy);
    }
  }
}

}  // namespace

template <typename Value>
std::string pack(const Value& value) {
  std::string bytes = fmt::format("{}\n", version());
  walk(const_cast<Value&>(value),
       [&](const void* from, std::size_t count) { bytes.append(static_cast<const char*>(from), count); });
  return bytes;
}

template <typename Value>
Value unpack(std::string_view bytes) {
  const std::string_view maker = bytes.substr(0, bytes.find('\n'));
  if (maker != version()) {
    throw InputError("", fmt::format("this is backsweep {}, and the data was pickled by {:.20}", version(), maker),
                     "install one version everywhere");
  }
  Value value;
  std::size_t at = maker.size() + 1;
  walk(value, [&](void* to, std::size_t count) {
    if (at + count > bytes.size()) throw InputError("", "the pickled data is cut off", "make it again");
    std::memcpy(to, bytes.data() + at, count);
    at += count;
  });
  return value;
}

template std::string pack(const BarColumns& value);
template std::string pack(const Funding& value);
template std::string pack(const Instrument& value);
template std::string pack(const Members& value);
template std::string pack(const SweepResult& value);
template BarColumns unpack(std::string_view bytes);
template Funding unpack(std::string_view bytes);
template Instrument unpack(std::string_view bytes);
template Members unpack(std::string_view bytes);
template SweepResult unpack(std::string_view bytes);

}  // namespace backsweep::python
