#include "backend/device/device_backend.h"

#include <fmt/format.h>

#include <map>
#include <mutex>

#include "backend/device/run/accounts.h"
#include "backend/shares.h"
#include "backsweep/error.h"
#include "core/spelling.h"

namespace backsweep::device {
namespace {

// Once in a process, since a device gives the same answer each time.
Rates checked_rates(Calculator& calculator) {
  const DeviceInfo& info = calculator.device().info();
  if (calculator.arithmetic() == Arithmetic::kDoubles && !info.has_doubles) {
    throw BackendError("", fmt::format("{} ({}) has no f64", info.id, info.name),
                       spell("use `--precision f32x2`, which makes the same trades, or the cpu back end"));
  }
  static std::mutex mutex;
  static std::map<std::pair<std::string, Arithmetic>, Rates> known;
  const std::lock_guard lock(mutex);
  const std::pair key(info.id, calculator.arithmetic());
  return known.contains(key) ? known.at(key) : known.emplace(key, probe(calculator)).first->second;
}

}  // namespace

DeviceBackend::DeviceBackend(std::unique_ptr<Device> device, Arithmetic arithmetic, int threads)
    : threads_(threads), cpu_(make_cpu_backend(threads)) {
  rates_ = checked_rates(queues_.emplace_back(std::move(device), arithmetic));
}

DeviceBackend::~DeviceBackend() = default;

std::string DeviceBackend::description() const {
  return fmt::format("{} ({}, {})", info().id.substr(0, info().id.find(':')), info().name,
                     is_in_pairs() ? "f32x2" : "f64");
}

void DeviceBackend::refuse_portfolio(const Job& job) const {
  if (job.joint == nullptr) return;
  throw BackendError("", description() + " runs strategies of one symbol, and this is a portfolio",
                     "use the cpu back end, or cuda in f64");
}

BatchResult DeviceBackend::run(const Job& job, const Batch& batch, const Progress& progress) {
  refuse_portfolio(job);
  DeviceAccounts accounts(queues_, rates_, threads_);
  BatchResult result = accounts.run_on_account(job, batch, progress);
  const std::vector<std::uint32_t>& in_doubt = accounts.rows_in_doubt();
  rows_run_ += batch.rows;
  rows_redone_ += in_doubt.size();
  // The rows were counted already, but the caller may still want to stop.
  run_rows_into(result, *cpu_, job, batch, in_doubt, [&](double /*rows*/) { progress ? progress(0) : void(); });
  return result;
}

Trace DeviceBackend::trace(const Job& job, std::span<const double> parameters, const Window& window) {
  refuse_portfolio(job);
  DeviceAccounts accounts(queues_, rates_, threads_);
  Trace trace = accounts.trace_on_account(job, parameters, window);
  ++rows_run_;
  rows_redone_ += accounts.rows_in_doubt().size();
  return accounts.rows_in_doubt().empty() ? trace : cpu_->trace(job, parameters, window);
}

std::vector<double> DeviceBackend::evaluate(const Job& job, std::span<const double> parameters) {
  refuse_portfolio(job);
  DeviceAccounts accounts(queues_, rates_, threads_);
  std::vector<double> values = accounts.evaluate(job, parameters);
  ++rows_run_;
  rows_redone_ += accounts.rows_in_doubt().size();
  return accounts.rows_in_doubt().empty() ? values : cpu_->evaluate(job, parameters);
}

std::unique_ptr<DeviceBackend> in_best_arithmetic(const OpenDevice& open, const DeviceInfo& info, Precision precision,
                                                  int threads) {
  // Doubles are kept unless pairs are clearly faster, so that a noisy timing cannot change the choice.
  constexpr double kLeastGainOfPairs = 1.5;
  const auto in = [&](Arithmetic arithmetic) { return std::make_unique<DeviceBackend>(open(), arithmetic, threads); };
  if (precision != Precision::kAuto)
    return in(precision == Precision::kF32x2 ? Arithmetic::kPairs : Arithmetic::kDoubles);
  // `devices` tells why one was refused.
  const auto unless_refused = [&](Arithmetic arithmetic) -> std::unique_ptr<DeviceBackend> {
    try {
      return in(arithmetic);
    } catch (const BackendError&) {
      return nullptr;
    }
  };
  std::unique_ptr<DeviceBackend> doubles = unless_refused(Arithmetic::kDoubles);
  if (!doubles) return in(Arithmetic::kPairs);
  if (!info.may_have_slow_doubles) return doubles;
  std::unique_ptr<DeviceBackend> pairs = unless_refused(Arithmetic::kPairs);
  if (pairs && pairs->rates().of_all_threads > kLeastGainOfPairs * doubles->rates().of_all_threads) return pairs;
  return doubles;
}

}  // namespace backsweep::device
