#include "backend/cuda/printed/device.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "backend/cuda/device.h"
#include "backend/cuda/printed/printer.h"
#include "backend/cuda/step/kernel.h"
#include "backend/device/kernels/tile.h"

namespace backsweep::cuda {
namespace {

using device::Buffer;

const PtxKernel& compiled(const device::Code& code) {
  static std::mutex mutex;
  static std::map<int, std::map<device::Code, PtxKernel>> by_card;
  const std::lock_guard lock(mutex);
  auto& kernels = by_card[open_card_number()];
  const auto found = kernels.find(code);
  return found != kernels.end() ? found->second : kernels.try_emplace(code, print_code_ptx(code)).first->second;
}

class PrintedDevice final : public device::Device {
 public:
  ~PrintedDevice() override {
    const OpenCard open(card_);
    held_.reset();
  }

  const device::DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Device> another() const override { return open_printed_device(card_); }

  Kernel compile(const device::Code& code) override {
    const OpenCard open(card_);
    kernels_.push_back(&compiled(code));
    return kernels_.size() - 1;
  }

  void reset(Buffer buffer, std::size_t bytes) override {
    const OpenCard open(card_);
    held_->stream.wait();
    Arena& arena = held_->arenas[static_cast<std::size_t>(buffer)];
    arena.reset(Arena::room<char>(bytes));
    held_->stream.zero(address_of(buffer) = arena.take<char>(bytes), bytes);
  }

  void write(Buffer buffer, std::size_t offset, std::span<const std::byte> bytes) override {
    const OpenCard open(card_);
    held_->stream.upload(address_of(buffer) + offset, bytes.data(), bytes.size());
  }

  void read(Buffer buffer, std::size_t offset, std::span<std::byte> bytes) override {
    const OpenCard open(card_);
    held_->stream.download(bytes.data(), address_of(buffer) + offset, bytes.size());
  }

  void launch(Kernel kernel, std::size_t threads, std::span<const std::int32_t> arguments) override {
    const OpenCard open(card_);
    std::ranges::copy(arguments, given_.integers.begin());
    kernels_[kernel]->launch(&given_, threads, 1, kRunThreads, held_->stream.handle());
  }

  void wait() override {
    const OpenCard open(card_);
    held_->stream.wait();
  }

 private:
  /// What must be given back while its card is open.
  struct Held {
    std::array<Arena, device::kBuffers.size()> arenas;
    Stream stream;
  };

  device::DeviceInfo find_info() const {
    device::DeviceInfo info{
        .id = "cuda:" + std::to_string(card_), .name = card_name(card_), .compute_units = multiprocessors()};
    info.may_have_slow_doubles = has_slow_doubles();
    info.largest_buffer = info.memory = card_bytes().total;
    return info;
  }

  char*& address_of(Buffer buffer) { return given_.addresses[static_cast<std::size_t>(buffer)]; }

  int card_ = open_card_number();
  device::DeviceInfo info_ = find_info();
  std::unique_ptr<Held> held_ = std::make_unique<Held>();
  std::vector<const PtxKernel*> kernels_;
  struct {
    std::array<char*, device::kBuffers.size()> addresses{};
    device::Arguments integers{};
  } given_;
};

}  // namespace

std::unique_ptr<device::Device> open_printed_device(int card) {
  const OpenCard open(card);
  card_name(card);
  return std::make_unique<PrintedDevice>();
}

}  // namespace backsweep::cuda
