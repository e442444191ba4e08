#include "backend/gpus.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <ranges>

#include "backend/cuda/printed/device.h"
#include "backend/device/device_backend.h"
#include "backend/opencl/devices.h"
#include "backend/several_gpus.h"
#include "backsweep/error.h"
#include "core/spelling.h"
#include "trading/route.h"

namespace backsweep {
namespace {

using device::Arithmetic;
using device::DeviceBackend;
using device::DeviceInfo;
using device::in_best_arithmetic;
using device::OpenDevice;

Gpu as_gpu(std::unique_ptr<DeviceBackend> backend, BackendKind kind) {
  const device::Rates rates = backend->rates();
  return {std::move(backend), kind, true, [rates] { return rates; }};
}

// CUDA's own kernels skip most bars and do little arithmetic, except in step programs.
bool may_gain_from_pairs(const Job& job) {
  const auto carries_a_number = [](const Expr& expr) { return expr.op == Op::kPrev && !expr.is_condition; };
  return job.joint == nullptr &&
         (trading::needs_account(job) || std::ranges::any_of(job.program.exprs, carries_a_number));
}

Precision precision_on_cuda(const GpuRequest& request, const Job& job) {
  if (request.precision == Precision::kAuto) return may_gain_from_pairs(job) ? Precision::kAuto : Precision::kF64;
  const bool leaves_pairs = job.joint != nullptr && request.kind == BackendKind::kAuto;
  return request.precision == Precision::kF32x2 && !leaves_pairs ? Precision::kF32x2 : Precision::kF64;
}

Gpu open_cuda(int card, const GpuRequest& request) {
  const OpenDevice open = [card] { return cuda::open_printed_device(card); };
  if (request.precision != Precision::kF64) {
    const DeviceInfo info = open()->info();
    if (request.precision == Precision::kF32x2 || info.may_have_slow_doubles) {
      auto backend = in_best_arithmetic(open, info, request.precision, request.threads);
      if (backend->is_in_pairs()) return as_gpu(std::move(backend), BackendKind::kCuda);
    }
  }
  return {make_cuda_backend(card, request.threads), BackendKind::kCuda, false,
          [open] { return DeviceBackend(open(), Arithmetic::kDoubles, 1).rates(); }};
}

Gpu open_opencl(int number, const GpuRequest& request) {
  const OpenDevice open = [number] { return opencl::open_device(number); };
  return as_gpu(in_best_arithmetic(open, opencl::find_devices()[number], request.precision, request.threads),
                BackendKind::kOpenCl);
}

/// The devices of those numbers as one, all in the arithmetic that suits the first.
Gpu open_together(Gpu (*open)(int, const GpuRequest&), std::span<const int> numbers, GpuRequest request) {
  Gpu first = open(numbers.front(), request);
  request.precision = first.backend->is_in_pairs() ? Precision::kF32x2 : Precision::kF64;
  std::vector<std::function<Gpu()>> others;
  for (const int number : numbers.subspan(1)) others.emplace_back([=] { return open(number, request); });
  return joined(std::move(first), std::move(others), request.device.empty() ? Joining::kOnceItPays : Joining::kAtOnce);
}

/// The places in `ids` of those that `--device` lists.
std::vector<int> named_devices(const std::string& listed, std::span<const std::string> ids, const std::string& remedy) {
  std::vector<int> numbers;
  for (const std::string& id : device_ids(listed)) {
    const auto found = std::ranges::find(ids, id);
    if (found == ids.end()) throw BackendError("", fmt::format("there is no device {}", id), remedy);
    numbers.push_back(static_cast<int>(found - ids.begin()));
  }
  return numbers;
}

std::vector<int> suitable_cuda(const GpuRequest& request) {
  // With none, opening the first says why.
  std::vector<int> all(std::max(cuda_cards(), 1));
  std::iota(all.begin(), all.end(), 0);
  if (request.device.empty()) return all;
  std::vector<std::string> ids;
  ids.reserve(all.size());
  for (const int card : all) ids.push_back(fmt::format("cuda:{}", card));
  return named_devices(request.device, ids, fmt::format("give one that {} lists", mention(kDevicesCommand)));
}

/// The choices, each of devices that can work together. Those of other models may differ in a metric's last bits.
std::vector<std::vector<int>> suitable_opencl(const GpuRequest& request, std::span<const DeviceInfo> devices) {
  std::vector<std::string> ids, described;
  for (const DeviceInfo& each : devices) {
    ids.push_back(each.id);
    described.push_back(fmt::format("{} ({})", each.id, each.name));
  }
  if (!request.device.empty()) {
    return {named_devices(request.device, ids,
                          fmt::format("give {} one of {}", mention("--device"), fmt::join(described, ", ")))};
  }
  // A CPU's OpenCL is slower than the cpu back end, so it is taken only if OpenCL is asked for and has nothing else.
  const bool needs_gpu = request.needs_gpu || std::ranges::any_of(devices, &DeviceInfo::is_gpu);
  std::vector<std::vector<int>> models;
  for (int number = 0; number < std::ssize(devices); ++number) {
    if (needs_gpu && !devices[number].is_gpu) continue;
    const auto model =
        std::ranges::find(models, devices[number].name, [&](auto& each) { return devices[each[0]].name; });
    (model != models.end() ? *model : models.emplace_back()).push_back(number);
  }
  if (models.empty()) throw BackendError("", "OpenCL found no GPU", "use the cpu back end");
  return models;
}

DeviceReport report_on(const OpenDevice& open) {
  const DeviceInfo info = open()->info();
  DeviceReport report{info.id, info.name, info.is_gpu, info.memory};
  const auto note_problem = [&](const std::function<void()>& work) {
    try {
      work();
    } catch (const BackendError& error) {
      if (report.problem.empty()) report.problem = error.finding();
    }
  };
  const auto rate_in = [&](Arithmetic arithmetic) {
    return DeviceBackend(open(), arithmetic, 1).rates().of_all_threads;
  };
  if (info.has_doubles) note_problem([&] { report.f64_rate = rate_in(Arithmetic::kDoubles); });
  note_problem([&] { report.f32x2_rate = rate_in(Arithmetic::kPairs); });
  note_problem([&] {
    const bool is_in_pairs = in_best_arithmetic(open, info, Precision::kAuto, 1)->is_in_pairs();
    report.precision = is_in_pairs ? Precision::kF32x2 : Precision::kF64;
  });
  return report;
}

}  // namespace

std::vector<std::string> device_ids(const std::string& listed) {
  std::vector<std::string> ids;
  for (const auto piece : std::views::split(listed, ',')) {
    std::string& id = ids.emplace_back(piece.begin(), piece.end());
    id.erase(0, id.find_first_not_of(' '));
  }
  return ids;
}

void open_gpus(const GpuRequest& request, const Job& job, const TakeGpu& take) {
  std::vector<BackendError> errors;
  bool has_any = false, wants_more = true;
  const auto attempt = [&](const std::function<void()>& work) {
    try {
      if (wants_more) work();
    } catch (const BackendError& error) {
      errors.push_back(error);
    }
  };
  const auto offer = [&](Gpu gpu) {
    wants_more = take(std::move(gpu));
    has_any = true;
  };
  std::string cuda_name;
  if (request.kind != BackendKind::kOpenCl) {
    attempt([&] {
      const std::vector<int> cards = suitable_cuda(request);
      GpuRequest on_cuda = request;
      on_cuda.precision = precision_on_cuda(request, job);
      offer(open_together(open_cuda, cards, on_cuda));
      if (wants_more) cuda_name = cuda::open_printed_device(cards.front())->info().name;
    });
  }
  const bool suits_opencl = job.joint == nullptr && request.precision != Precision::kF32;
  if (request.kind == BackendKind::kOpenCl || (request.kind == BackendKind::kAuto && suits_opencl)) {
    attempt([&] {
      const std::vector<DeviceInfo> devices = opencl::find_devices();
      for (const std::vector<int>& numbers : suitable_opencl(request, devices)) {
        if (devices[numbers.front()].name == cuda_name) continue;
        attempt([&] { offer(open_together(open_opencl, numbers, request)); });
      }
    });
  }
  if (has_any) return;
  std::vector<std::string> findings;
  findings.reserve(errors.size());
  for (const BackendError& error : errors) findings.emplace_back(error.finding());
  throw BackendError("", fmt::format("{}", fmt::join(findings, ", and ")), std::string(errors.back().remedy()));
}

Gpu best_gpu(const std::function<void(const TakeGpu&)>& open) {
  std::optional<Gpu> best;
  open([&](Gpu gpu) {
    if (!best || gpu.measure().of_all_threads > best->measure().of_all_threads) best = std::move(gpu);
    return best->kind != BackendKind::kCuda;
  });
  return std::move(*best);
}

DeviceListing list_devices() {
  DeviceListing listing{.cpu = make_cpu_backend()->description()};
  const auto note_absence = [&](const std::function<void()>& work) {
    try {
      work();
    } catch (const BackendError& error) {
      listing.notes.emplace_back(error.finding());
    }
  };
  for (const int card : suitable_cuda({}))
    note_absence([&] { listing.devices.push_back(report_on([&] { return cuda::open_printed_device(card); })); });
  note_absence([&] {
    for (std::size_t number = 0; number < opencl::find_devices().size(); ++number)
      note_absence([&] { listing.devices.push_back(report_on([&] { return opencl::open_device(number); })); });
  });
  return listing;
}

}  // namespace backsweep
