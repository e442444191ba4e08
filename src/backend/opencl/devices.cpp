#include "backend/opencl/devices.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>

#include "backend/opencl/library.h"
#include "backend/opencl/printer.h"
#include "backsweep/error.h"

namespace backsweep::opencl {
namespace {

using device::Buffer;
using Owned = std::unique_ptr<void, Status (*)(Handle)>;

// Small, so that a few thousand lanes spread over a whole card, and a multiple of every maker's vector of threads.
constexpr std::size_t kGroupThreads = 64;

void check(Status status, std::string_view doing) {
  if (status == kSuccess) return;
  throw BackendError("", fmt::format("OpenCL failed to {}, with error {}", doing, status), "use the cpu back end");
}

template <class Create, class... Arguments>
Handle created(std::string_view what, Create create, Arguments... arguments) {
  Status status = kSuccess;
  Handle handle = create(arguments..., &status);
  check(status, fmt::format("create {}", what));
  return handle;
}

/// `get` takes the room, the place and where to put the size. A driver that has none of a thing reports an error.
template <class Item, class Size, class Get>
std::vector<Item> all_of(Get get) {
  Size size = 0;
  if (get(0, nullptr, &size) != kSuccess) return {};
  std::vector<Item> items(size);
  return size > 0 && get(size, items.data(), nullptr) == kSuccess ? items : std::vector<Item>();
}

template <class Get>
std::string text_of(Get get) {
  const std::vector<char> letters = all_of<char, std::size_t>(get);
  return {letters.begin(), std::ranges::find(letters, '\0')};
}

/// 0 where the device does not know the property.
template <class Value>
Value property_of(Handle device, Property property) {
  Value value = 0;
  library().get_device_info(device, property, sizeof value, &value, nullptr);
  return value;
}

/// What lasts for the process, since a context and a program each take long to make.
class Found {
 public:
  Found(Handle own, std::size_t number)
      : handle(own),
        info{.id = fmt::format("opencl:{}", number),
             .name = text_of(std::bind_front(library().get_device_info, own, kDeviceName)),
             .is_gpu = (property_of<Bits>(own, kDeviceType) & kTypeGpu) != 0,
             .has_doubles = property_of<Bits>(own, kDoubleConfiguration) != 0,
             .may_have_slow_doubles = (property_of<Bits>(own, kDeviceType) & kTypeGpu) != 0,
             .compute_units = static_cast<int>(std::max(property_of<Count>(own, kComputeUnits), Count{1})),
             .memory = property_of<std::uint64_t>(own, kGlobalMemory),
             .largest_buffer = property_of<std::uint64_t>(own, kLargestAllocation)} {}

  Handle context() {
    const std::lock_guard lock(mutex_);
    if (context_ != nullptr) return context_;
    // The loader would pass a newer function's call to a driver that lacks it.
    const std::string version = text_of(std::bind_front(library().get_device_info, handle, kDeviceVersion));
    if (version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1")) {
      throw BackendError("", fmt::format("{} ({}) has only {:.10}", info.id, info.name, version),
                         "install a driver for OpenCL 1.2 or later, or use the cpu back end");
    }
    const std::array<std::intptr_t, 3> properties{kContextPlatform,
                                                  property_of<std::intptr_t>(handle, kDevicePlatform)};
    return context_ = created("a context", library().create_context, properties.data(), 1, &handle, nullptr, nullptr);
  }

  /// Only a GPU gets one for each caller. One queue keeps a CPU busy, and PoCL may abort when two run a kernel at once.
  std::shared_ptr<void> queue() {
    Handle own_context = context();
    const std::lock_guard lock(mutex_);
    if (auto shared = latest_queue_.lock(); shared != nullptr && !info.is_gpu) return shared;
    std::shared_ptr<void> made(created("a queue", library().create_command_queue, own_context, handle, 0),
                               library().release_command_queue);
    latest_queue_ = made;
    return made;
  }

  Handle program_of(const device::Code& code) {
    Handle own_context = context();
    const std::lock_guard lock(mutex_);
    if (const auto found = programs_.find(code); found != programs_.end()) return found->second;
    const std::string source = print_source(code);
    const char* text = source.c_str();
    Owned program(created("a program", library().create_program_with_source, own_context, 1, &text, nullptr),
                  library().release_program);
    if (library().build_program(program.get(), 1, &handle, "-w", nullptr, nullptr) != kSuccess) {
      const std::string log =
          text_of(std::bind_front(library().get_program_build_info, program.get(), handle, kBuildLog));
      throw BackendError("", fmt::format("{} ({}) could not compile a kernel: {:.300}", info.id, info.name, log),
                         "try a newer driver, or use the cpu back end");
    }
    return programs_[code] = program.release();
  }

  Handle handle;
  device::DeviceInfo info;

 private:
  std::mutex mutex_;
  Handle context_ = nullptr;
  std::weak_ptr<void> latest_queue_;
  std::map<device::Code, Handle> programs_;
};

std::vector<std::unique_ptr<Found>> search() {
  std::vector<std::unique_ptr<Found>> found;
  for (Handle platform : all_of<Handle, Count>(library().get_platform_ids)) {
    for (Handle device : all_of<Handle, Count>(std::bind_front(library().get_device_ids, platform, kAllTypes)))
      found.push_back(std::make_unique<Found>(device, found.size()));
  }
  if (found.empty())
    throw BackendError("", "OpenCL found no device", "install your GPU's OpenCL driver, or use the cpu back end");
  return found;
}

const std::vector<std::unique_ptr<Found>>& all_found() {
  static const std::vector<std::unique_ptr<Found>> kFound = search();
  return kFound;
}

class OpenDevice final : public device::Device {
 public:
  explicit OpenDevice(Found& found) : found_(found), queue_(found.queue()) {}
  OpenDevice(const OpenDevice&) = delete;
  OpenDevice& operator=(const OpenDevice&) = delete;
  // A sweep that was stopped may have left kernels running, which must not outlast the process's libraries.
  ~OpenDevice() override { cl_.finish(queue_.get()); }

  const device::DeviceInfo& info() const override { return found_.info; }

  std::unique_ptr<Device> another() const override { return std::make_unique<OpenDevice>(found_); }

  Kernel compile(const device::Code& code) override {
    Owned kernel(created("a kernel", cl_.create_kernel, found_.program_of(code), kKernelName), cl_.release_kernel);
    std::size_t largest = 0;
    check(cl_.get_kernel_work_group_info(kernel.get(), found_.handle, kLargestGroup, sizeof largest, &largest, nullptr),
          "measure a kernel");
    // On a CPU, groups of one spare its compiler the work of putting threads in vectors.
    kernels_.push_back({std::move(kernel), code.arguments, info().is_gpu ? std::min(largest, kGroupThreads) : 1});
    return kernels_.size() - 1;
  }

  void reset(Buffer buffer, std::size_t bytes) override {
    // No buffer may be empty.
    bytes = std::max(bytes, sizeof(double));
    Memory& memory = buffers_[static_cast<std::size_t>(buffer)];
    if (bytes > memory.bytes) {
      memory = {};
      memory = {{created(fmt::format("a buffer of {} MB", bytes >> 20), cl_.create_buffer, found_.context(),
                         kReadAndWrite, bytes, nullptr),
                 cl_.release_mem_object},
                bytes};
    }
    const std::int32_t zero = 0;
    check(cl_.enqueue_fill_buffer(queue_.get(), handle_of(buffer), &zero, sizeof zero, 0, bytes, 0, nullptr, nullptr),
          fmt::format("clear {} MB", bytes >> 20));
  }

  void write(Buffer buffer, std::size_t offset, std::span<const std::byte> bytes) override {
    check(cl_.enqueue_write_buffer(queue_.get(), handle_of(buffer), 1, offset, bytes.size(), bytes.data(), 0, nullptr,
                                   nullptr),
          "copy to the device");
  }

  void read(Buffer buffer, std::size_t offset, std::span<std::byte> bytes) override {
    check(cl_.enqueue_read_buffer(queue_.get(), handle_of(buffer), 1, offset, bytes.size(), bytes.data(), 0, nullptr,
                                  nullptr),
          "copy from the device");
  }

  void launch(Kernel kernel, std::size_t threads, std::span<const std::int32_t> arguments) override {
    const Compiled& own = kernels_[kernel];
    Count index = 0;
    const auto give = [&](const auto& value) {
      check(cl_.set_kernel_arg(own.handle.get(), index++, sizeof value, static_cast<const void*>(&value)),
            "set a kernel's argument");
    };
    for (const Buffer buffer : device::kBuffers) give(handle_of(buffer));
    for (const std::int32_t argument : arguments.first(own.arguments)) give(argument);
    const std::size_t in_whole_groups = (threads + own.group - 1) / own.group * own.group;
    check(cl_.enqueue_nd_range_kernel(queue_.get(), own.handle.get(), 1, nullptr, &in_whole_groups, &own.group, 0,
                                      nullptr, nullptr),
          "launch a kernel");
    check(cl_.flush(queue_.get()), "launch a kernel");
  }

  void wait() override { check(cl_.finish(queue_.get()), "run the kernels"); }

 private:
  struct Compiled {
    Owned handle;
    int arguments;
    std::size_t group;
  };
  struct Memory {
    Owned handle{nullptr, nullptr};
    std::size_t bytes = 0;
  };

  Handle handle_of(Buffer buffer) const { return buffers_[static_cast<std::size_t>(buffer)].handle.get(); }

  const Library& cl_ = library();
  Found& found_;
  std::shared_ptr<void> queue_;
  std::vector<Compiled> kernels_;
  std::array<Memory, device::kBuffers.size()> buffers_;
};

}  // namespace

std::vector<device::DeviceInfo> find_devices() {
  std::vector<device::DeviceInfo> devices;
  for (const auto& found : all_found()) devices.push_back(found->info);
  return devices;
}

std::unique_ptr<device::Device> open_device(std::size_t number) {
  return std::make_unique<OpenDevice>(*all_found().at(number));
}

}  // namespace backsweep::opencl
