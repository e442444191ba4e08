#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace backsweep::cpu {

/// Something for each symbol, in rows that are times or decisions. Only a stretch of the rows is kept.
class Panel {
 public:
  enum class Content : std::uint8_t { kNumbers, kFlags, kOrder };

  Panel(Content content, std::size_t symbols)
      : rows_per_line_(content == Content::kFlags ? 64 : 1),
        line_bytes_(symbols * (content == Content::kOrder ? sizeof(std::uint16_t) : sizeof(double))) {}

  std::size_t bytes_for(std::size_t rows) const { return (rows / rows_per_line_ + 1) * line_bytes_; }

  /// Before any rows. It takes memory of its own only if they outgrow this.
  void lend(std::span<std::byte> memory) { bytes_ = memory; }

  /// Makes room for the rows before `end`.
  void reach(int end) {
    end_line_ = std::max(end_line_, (end + rows_per_line_ - 1) / rows_per_line_);
    const std::size_t bytes = (end_line_ - first_line_) * line_bytes_;
    if (bytes <= bytes_.size()) return;
    std::vector<std::byte> larger(bytes + bytes / 8);
    std::ranges::copy(bytes_, larger.begin());
    bytes_ = own_bytes_ = std::move(larger);
  }

  void drop_before(int row) {
    const int first = row / rows_per_line_;
    end_line_ = std::max(end_line_, first);
    if (first > first_line_ && first < end_line_)
      std::copy_n(&bytes_[(first - first_line_) * line_bytes_], (end_line_ - first) * line_bytes_, bytes_.data());
    first_line_ = first;
  }

  // Each has an item for each symbol. A word holds the flags of the 64 rows that this one is among.
  double* numbers(int row) const { return reinterpret_cast<double*>(line_of(row)); }
  std::uint64_t* words(int row) const { return reinterpret_cast<std::uint64_t*>(line_of(row)); }
  std::uint16_t* order(int row) const { return reinterpret_cast<std::uint16_t*>(line_of(row)); }

  /// The rows that are kept, up to `end`.
  std::span<const std::byte> up_to(int end) const {
    return bytes_.first(((end + rows_per_line_ - 1) / rows_per_line_ - first_line_) * line_bytes_);
  }

 private:
  std::byte* line_of(int row) const {
    return bytes_.data() + ((rows_per_line_ == 1 ? row : row / 64) - first_line_) * line_bytes_;
  }

  int rows_per_line_;
  std::size_t line_bytes_;
  int first_line_ = 0;
  int end_line_ = 0;
  std::span<std::byte> bytes_;
  std::vector<std::byte> own_bytes_;
};

}  // namespace backsweep::cpu
