#include "data/tables/cells.h"

#include <fmt/format.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <map>

#include "backsweep/error.h"
#include "data/limits.h"
#include "data/text.h"

namespace backsweep::data {
namespace {

using Bytes [[gnu::vector_size(16)]] = unsigned char;

// Gathers a bit from each byte, all of whose bits are alike. The compiler's vectors have no such operation.
std::uint64_t bits_of(Bytes bytes) {
#ifdef __SSE2__
  return static_cast<unsigned>(_mm_movemask_epi8(reinterpret_cast<__m128i>(bytes)));
#else
  static_assert(std::endian::native == std::endian::little);
  const auto gather = [](std::uint64_t half) { return (half & 0x8040201008040201) * 0x0101010101010101 >> 56; };
  const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2> >(bytes);
  return gather(low) | gather(high) << 8;
#endif
}

// A bit for each of 64 characters that is the separator, or a quote, a space or a control character.
std::uint64_t marks_in(const char* text, unsigned char separator) {
  const auto marks_at = [&](int place) {
    Bytes bytes;
    std::memcpy(&bytes, text + place, sizeof bytes);
    return bits_of(reinterpret_cast<Bytes>((bytes == separator) | (bytes <= '"'))) << place;
  };
  return marks_at(0) | marks_at(16) | marks_at(32) | marks_at(48);
}

}  // namespace

inline const char* Cursor::cell_end(const char* from) const {
  while (from != end_ && *from != separator_ && *from != '\n' && *from != '\r') ++from;
  return from;
}

std::string_view Cursor::quoted_cell(const char* opening, RowPlace place) {
  const char* closing = opening + 1;
  for (;; ++closing) {
    if (closing == end_ || static_cast<std::size_t>(closing - opening) > kMaxLineBytes) {
      throw InputError(log_->where(place), "a quote is never closed", "close it, or check for a cut-off file");
    }
    if (*closing == '\n') ++next_.line;
    if (*closing != '"') continue;
    if (closing + 1 == end_ || closing[1] != '"') break;
    ++closing;
  }
  at_ = cell_end(closing + 1);
  // With text after its closing quote a cell stays whole, and so is never taken for a number.
  return trim({closing + 1, at_}).empty() ? trim({opening + 1, closing}) : std::string_view(opening, at_);
}

// The usual line, with no quotes or padding, 64 bytes at a time. False, having moved nowhere, for any other.
inline bool Cursor::read_plain_record(TableRow& record) {
  const char separator = separator_;
  const char* from = at_;
  const char* const last = at_ + std::min<std::size_t>(bytes_left(), kMaxColumns);
  if (record.cells.empty()) return false;
  std::string_view *cell = record.cells.data(), *const last_cell = &record.cells.back();
  for (const char* block = from; last - block > 64; block += 64) {
    for (std::uint64_t marks = marks_in(block, separator); marks != 0; marks &= marks - 1) {
      const char* const at = block + std::countr_zero(marks);
      if (*at == separator && cell != last_cell) {
        *cell++ = {from, at};
        from = at + 1;
        continue;
      }
      if (*at == ' ' && at != from && at[1] > '"' && at[1] != separator) continue;
      if ((*at != '\n' && *at != '\r') || cell != last_cell || at - at_ < std::ssize(record.cells)) return false;
      *cell = {from, at};
      from = at + 1;
      at_ = from + (*at == '\r' && *from == '\n' ? 1 : 0);
      record.place = next_;
      record.quoted = false;
      ++next_.line;
      return true;
    }
  }
  return false;
}

[[gnu::noinline]] bool Cursor::read_record(TableRow& record) {
  const char* const start = at_;
  record.cells.clear();
  record.place = next_;
  record.quoted = false;
  std::size_t filled = 0;
  for (;; ++at_) {
    const char* const from = at_;
    at_ = cell_end(from);
    std::string_view cell = trim({from, at_});
    if (cell.starts_with('"')) {
      cell = quoted_cell(&cell.front(), record.place);
      record.quoted = true;
    }
    filled += cell.size();
    record.cells.emplace_back(cell.data(), cell.size());
    if (at_ == end_ || *at_ != separator_) break;
    if (record.cells.size() == kMaxColumns) {
      throw InputError(log_->where(record.place), fmt::format("has more than the limit of {} columns", kMaxColumns),
                       "keep fewer");
    }
  }
  if (static_cast<std::size_t>(at_ - start) > kMaxLineBytes) {
    throw InputError(log_->where(record.place),
                     fmt::format("the line is longer than the limit of {} MiB", kMaxLineBytes >> 20),
                     "give a table with a bar a line");
  }
  if (at_ != end_) at_ += std::string_view(at_, end_).starts_with("\r\n") ? 2 : 1;
  ++next_.line;
  return filled > 0;
}

[[gnu::noinline]] bool Cursor::read_frame_record(TableRow& record) {
  const std::size_t row = next_.line - 1;
  if (row == frame_->rows) return false;
  record.cells.resize(frame_->columns.size());
  for (std::size_t column = 0; column < record.cells.size(); ++column) {
    const std::vector<std::string>& text = frame_->columns[column].text;
    record.cells[column] = text.empty() ? "" : trim(text[row]);
  }
  record.place = next_;
  ++next_.line;
  return true;
}

bool Cursor::next(TableRow& record) {
  while (at_ != end_) {
    if (read_plain_record(record) || read_record(record)) return true;
  }
  return frame_ != nullptr && read_frame_record(record);
}

std::vector<TableRow> Cursor::peek(std::size_t count) const {
  Cursor cursor = *this;
  std::vector<TableRow> records;
  for (TableRow record; records.size() < count && cursor.next(record);) records.push_back(record);
  return records;
}

Cursor open_table(std::string_view text, std::uint32_t file, const ReadLog& log) {
  char best = ',';
  std::size_t best_lines = 0;
  // The comma comes last because it also occurs inside numbers.
  for (const char separator : {'\t', ';', '|', ','}) {
    std::map<std::size_t, std::size_t> lines_by_width;
    Cursor cursor(text, separator, file, log);
    TableRow record;
    for (int count = 0; count < 200 && cursor.next(record); ++count) {
      if (record.cells.size() < 2) continue;
      const std::size_t lines = ++lines_by_width[record.cells.size()];
      if (lines <= best_lines) continue;
      best = separator;
      best_lines = lines;
    }
  }
  return {text, best, file, log};
}

}  // namespace backsweep::data
