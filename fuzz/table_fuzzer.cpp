#include <array>
#include <cstdint>
#include <string>

#include "backsweep/error.h"
#include "data/read.h"

namespace {

template <typename Read>
void read_or_refuse(const Read& read) try {
  read();
} catch (const backsweep::InputError&) {
  return;
}

}  // namespace

// Any input gives bars or an InputError. Its length picks the options, so that plain files serve as seeds.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto kOptions = std::to_array<backsweep::ReadOptions>({
      {},
      {.repair = true},
      {.time_format = "dmy", .decimal = ",", .repair = true},
      {.timezone = "America/New_York", .repair = true},
      {.columns = "time,-,close,adj_close", .repair = true, .adjusted = true},
      {.repair = true, .adjusted = true},
      {.time_format = "excel"},
      {.time_format = "%d.%m.%Y %H:%M"},
  });
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  // Parquet and Feather are decoded in another process.
  if (bytes.starts_with("PAR1") || bytes.starts_with("ARROW1") || bytes.starts_with("FEA1")) return -1;
  const backsweep::data::File file{"fuzz", bytes};
  backsweep::ReadOptions options = kOptions[size % kOptions.size()];
  options.threads = 1;
  const auto expect = static_cast<backsweep::Expect>(size / kOptions.size() % 4);
  read_or_refuse([&] { backsweep::data::read_universe({{file}}, options, {.expect = expect}); });
  read_or_refuse([&] { backsweep::data::read_members(file, options); });
  read_or_refuse([&] { backsweep::data::read_instruments(file, options); });
  return 0;
}
