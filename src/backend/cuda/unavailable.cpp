// Linked in place of the kernels when the build has no CUDA.

#include "backend/backend.h"
#include "backend/cuda/printed/device.h"
#include "backsweep/error.h"

namespace backsweep {
namespace {

[[noreturn]] void refuse() {
  throw BackendError("", "this build has no CUDA, since " BACKSWEEP_WHY_NO_CUDA,
                     "use the cpu back end, or build again with CUDA, as docs/install.md describes");
}

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(int /*card*/, int /*threads*/) { refuse(); }

int cuda_cards() { return 0; }

std::unique_ptr<device::Device> cuda::open_printed_device(int /*card*/) { refuse(); }

}  // namespace backsweep
