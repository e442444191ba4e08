// Times whole sweeps through the public API and prints the figures as JSON. bench/run.py is its caller.

#include <backsweep/backsweep.h>
#include <fmt/format.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <fstream>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/stopwatch.h"

namespace backsweep::bench {
namespace {

constexpr std::string_view kUsage = R"(usage: backsweep-bench STRATEGY DATA [OPTION VALUE]...
DATA may also end in .f64: a bar a minute from 2024, as all opens, highs, lows and closes in native 64-bit floats.
One that ends in .universe holds such floats too: the counts of symbols and days, the days since 1970, and then each
symbol's opens, highs, lows and closes, with NaN where it has no bar.
  --repeats N    warm calls to time after the first (default 3)
  --seconds S    go on repeating until the warm calls have taken this long (default 0)
  --rows FILE    the first call's result, column after column, as native 64-bit floats
  --metric NAME  repeat it for each (default: the default eight)
  --verify N     rows that the first call reruns on the reference
  --widest AVX2  keep the CPU back end from AVX-512
  --param, --with, --fill, --fee-pct, --round-trip-fee-pct, --slippage-pct, --backend, --device, --precision,
  --threads:     as in `sweep`)";

struct Job {
  Options options;
  Selection selection;
  std::size_t repeats = 3;
  double seconds = 0;
  std::uint64_t verify = 0;
  std::string rows_path;
};

template <typename Number>
Number number_from(const std::string& text) {
  Number value{};
  std::istringstream stream(text);
  if (!(stream >> value) || !stream.eof()) throw InputError(fmt::format("'{}' is not a valid number here", text));
  return value;
}

// Ten million bars would take far longer to write as text than to sweep.
Bars read_raw_bars(const std::string& path) {
  constexpr Time kStart = 19'723 * kDay;
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  if (!file) throw InputError(fmt::format("cannot read {}", path));
  const std::size_t count = static_cast<std::size_t>(file.tellg()) / (4 * sizeof(double));
  file.seekg(0);
  BarColumns columns;
  for (std::vector<double>* prices : {&columns.open, &columns.high, &columns.low, &columns.close}) {
    prices->resize(count);
    file.read(reinterpret_cast<char*>(prices->data()), static_cast<std::streamsize>(count * sizeof(double)));
  }
  for (std::size_t bar = 0; bar < count; ++bar) columns.time.push_back(kStart + static_cast<Time>(bar) * kMinute);
  return Bars(std::move(columns));
}

Bars read_data(const std::string& path) { return path.ends_with(".f64") ? read_raw_bars(path) : read_bars(path).bars; }

Universe read_raw_universe(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  const auto next = [&](std::size_t count) {
    std::vector<double> values(count);
    if (!file.read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(count * sizeof(double)))) {
      throw InputError(fmt::format("cannot read {}", path));
    }
    return values;
  };
  const auto symbol_count = static_cast<std::size_t>(next(1).front());
  const std::vector<double> days = next(static_cast<std::size_t>(next(1).front()));
  std::vector<Symbol> symbols;
  while (symbols.size() < symbol_count) {
    BarColumns columns;
    for (std::vector<double>* prices : {&columns.open, &columns.high, &columns.low, &columns.close}) {
      *prices = next(days.size());
    }
    for (std::size_t day = 0; day < days.size(); ++day) {
      if (!std::isnan(columns.close[day])) columns.time.push_back(static_cast<Time>(days[day]) * kDay);
    }
    for (std::vector<double>* prices : {&columns.open, &columns.high, &columns.low, &columns.close}) {
      std::erase_if(*prices, [](double price) { return std::isnan(price); });
    }
    symbols.push_back({fmt::format("S{:05}", symbols.size()), Bars(std::move(columns))});
  }
  return Universe(std::move(symbols));
}

PriceData read_traded(const Strategy& strategy, const std::string& path) {
  if (!strategy.is_portfolio()) return read_data(path);
  return path.ends_with(".universe") ? read_raw_universe(path) : read_universe({path}).universe;
}

std::size_t bar_count(const PriceData& data) {
  std::size_t count = 0;
  for (const Symbol& symbol : data.universe().symbols()) count += symbol.bars.size();
  return count;
}

void set_option(Job& job, const std::string& name, const std::string& value) {
  TradingRules& trading = job.options.trading;
  if (name == "--repeats") {
    job.repeats = number_from<std::size_t>(value);
  } else if (name == "--seconds") {
    job.seconds = number_from<double>(value);
  } else if (name == "--rows") {
    job.rows_path = value;
  } else if (name == "--verify") {
    job.verify = number_from<std::uint64_t>(value);
  } else if (name == "--widest" && value == "AVX2") {
    hwy::DisableTargets(HWY_AVX2 - 1);  // Highway gives wider targets lower bits.
  } else if (const std::size_t equals = value.find('='); name == "--with" && equals != std::string::npos) {
    job.options.market.others.push_back({value.substr(0, equals), read_data(value.substr(equals + 1))});
  } else if (name == "--metric") {
    job.selection.metrics.push_back(value);
  } else if (name == "--param") {
    job.options.params.push_back(parse_parameter(value));
  } else if (name == "--fill") {
    trading.fill = parse_fill(value);
  } else if (name == "--fee-pct") {
    trading.fee_pct = number_from<double>(value);
  } else if (name == "--round-trip-fee-pct") {
    trading.round_trip_fee_pct = number_from<double>(value);
  } else if (name == "--slippage-pct") {
    trading.slippage_pct = number_from<double>(value);
  } else if (name == "--backend") {
    job.options.backend = parse_backend(value);
  } else if (name == "--device") {
    job.options.device = value;
  } else if (name == "--precision") {
    job.options.precision = parse_precision(value);
  } else if (name == "--threads") {
    job.options.threads = number_from<int>(value);
  } else {
    throw InputError(fmt::format("unknown option '{} {}'\n{}", name, value, kUsage));
  }
}

// Null where there is no /proc. The peak of getrusage would start from that of the parent process.
std::string peak_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (std::size_t kibibytes = 0; word == "VmHWM:" && status >> kibibytes) return std::to_string(kibibytes * 1024);
  }
  return "null";
}

void write_rows(const SweepResult& result, const std::string& path) {
  std::ofstream file(path, std::ios::binary);
  for (const auto* columns : {&result.parameters, &result.metrics}) {
    for (const Column& column : *columns) {
      file.write(reinterpret_cast<const char*>(column.values.data()),
                 static_cast<std::streamsize>(column.values.size() * sizeof(double)));
    }
  }
  file.close();
  if (!file) throw Error(fmt::format("cannot write {}", path));
}

// Names in a strategy hold nothing that JSON would have to escape.
std::string quoted_names(const std::vector<Column>& columns) {
  std::string names;
  for (const Column& column : columns) names += fmt::format(R"({}"{}")", names.empty() ? "" : ", ", column.name);
  return names;
}

// Pays for whatever a process does once, such as starting threads or a CUDA context. Returns members of a JSON object.
std::string time_first_call(const Strategy& strategy, const PriceData& data, const Job& job) {
  Selection selection = job.selection;
  selection.verify = job.verify;
  const Stopwatch watch;
  const SweepResult result = sweep(strategy, data, job.options, selection);
  const double seconds = watch.seconds();
  if (!job.rows_path.empty()) write_rows(result, job.rows_path);
  return fmt::format(R"("backend": "{}", "parameters": [{}], "metrics": [{}], "rows": {}, "first_seconds": {})",
                     result.backend, quoted_names(result.parameters), quoted_names(result.metrics), result.rows(),
                     seconds);
}

// Each call parses and plans afresh. Returns members of a JSON object.
std::string time_warm_calls(const Strategy& strategy, const PriceData& data, const Job& job) {
  std::vector<double> times;
  for (const Stopwatch all; times.size() < job.repeats || all.seconds() < job.seconds;) {
    const Stopwatch watch;
    const SweepResult result = sweep(strategy, data, job.options, job.selection);
    times.push_back(watch.seconds());
  }
  const std::string best = times.empty() ? "null" : fmt::format("{}", *std::min_element(times.begin(), times.end()));
  return fmt::format(R"("repeats": {}, "best_seconds": {})", times.size(), best);
}

void measure(std::span<char*> arguments) {
  if (arguments.size() < 3 || arguments.size() % 2 == 0) throw InputError(std::string(kUsage));
  Job job;
  for (std::size_t at = 3; at < arguments.size(); at += 2) set_option(job, arguments[at], arguments[at + 1]);

  const Stopwatch reading;
  const Strategy strategy = Strategy::find(arguments[1]);
  const PriceData data = read_traded(strategy, arguments[2]);
  const double read_seconds = reading.seconds();

  const std::string first = time_first_call(strategy, data, job);
  const std::string peak = peak_bytes();
  const std::string warm = time_warm_calls(strategy, data, job);
  fmt::print(R"({{"version": "{}", "bars": {}, "read_seconds": {}, {}, "peak_bytes": {}, {}}}{})", version(),
             bar_count(data), read_seconds, first, peak, warm, '\n');
}

int fail(int status, const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return status;
}

}  // namespace
}  // namespace backsweep::bench

int main(int argc, char** argv) {
  try {
    backsweep::bench::measure({argv, static_cast<std::size_t>(argc)});
    return 0;
  } catch (const backsweep::InputError& error) {
    return backsweep::bench::fail(2, error);
  } catch (const std::exception& error) {
    return backsweep::bench::fail(1, error);
  }
}
