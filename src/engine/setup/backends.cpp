#include "engine/setup/backends.h"

#include <fmt/format.h>

#include "backsweep/error.h"
#include "core/count.h"
#include "core/spelling.h"

namespace backsweep {
namespace {

void settle_device(const std::string& id, Options& options) {
  const BackendKind kind = id.starts_with("cuda:")     ? BackendKind::kCuda
                           : id.starts_with("opencl:") ? BackendKind::kOpenCl
                                                       : BackendKind::kAuto;
  if (kind == BackendKind::kAuto) {
    throw InputError(mention("--device"), fmt::format("'{}' is no device's id", id),
                     fmt::format("give one that {} lists, such as opencl:0", mention(kDevicesCommand)));
  }
  if (options.backend != BackendKind::kAuto && options.backend != kind) {
    throw InputError(mention("--device"), id + " is of another back end",
                     spell("list devices of one back end, and leave out `--backend`"));
  }
  options.backend = kind;
}

}  // namespace

void settle_backend_options(Options& options) {
  for (const std::string& id : device_ids(options.device)) settle_device(id, options);
  const BackendKind kind = options.backend;
  if (options.precision == Precision::kF32 && kind == BackendKind::kReference) {
    throw InputError(spell("`--precision f32`"), "the reference back end computes only in f64",
                     spell("choose `--backend cpu` or cuda"));
  }
  if (options.precision == Precision::kF32 && kind == BackendKind::kOpenCl) {
    throw InputError(spell("`--precision f32`"), "the opencl back end has no plain f32",
                     spell("choose `--precision f32x2`, which needs no f64 and makes its trades"));
  }
  if (options.precision == Precision::kF32x2 && (kind == BackendKind::kReference || kind == BackendKind::kCpu)) {
    throw InputError(spell("`--precision f32x2`"), "pairs of floats are for GPUs, and a CPU's f64 is faster",
                     spell("leave it out, or choose `--backend opencl` or cuda"));
  }
}

std::unique_ptr<Backend> make_backend(const Options& options, const Job& job) {
  switch (options.backend) {
    case BackendKind::kReference: return make_reference_backend(options.threads);
    case BackendKind::kCuda:
    case BackendKind::kOpenCl:
      return best_gpu([&](const TakeGpu& take) { open_gpus(gpu_request(options), job, take); }).backend;
    case BackendKind::kAuto:
    case BackendKind::kCpu: break;
  }
  return make_cpu_backend(options.threads);
}

void warn_of_rows_redone(std::uint64_t redone, std::uint64_t rows, std::vector<std::string>& warnings) {
  constexpr std::uint64_t kOneIn = 20;
  if (redone * kOneIn <= rows) return;
  warnings.push_back(fmt::format(
      "{} of {} ran again on the CPU, since pairs of floats could not be sure of f64's trades; the rows are right, but "
      "{} may be faster",
      with_commas(redone), count_of(rows, "combination"), mention("--backend", "cpu")));
}

DeviceListing find_devices() { return list_devices(); }

}  // namespace backsweep
