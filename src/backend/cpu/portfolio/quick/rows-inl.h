// Included once for each instruction set.
#if defined(BACKSWEEP_CPU_QUICK_ROWS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BACKSWEEP_CPU_QUICK_ROWS_INL_H
#undef BACKSWEEP_CPU_QUICK_ROWS_INL_H
#else
#define BACKSWEEP_CPU_QUICK_ROWS_INL_H
#endif

#include "backend/cpu/portfolio/quick/books-inl.h"

HWY_BEFORE_NAMESPACE();
namespace backsweep::cpu::HWY_NAMESPACE {

/// Some of a group's rows, which lie in up to 64 vectors. Each lane has a word, with a bit for each of those vectors.
class alignas(sizeof(std::uint64_t) * kLanes) Rows {
 public:
  Rows() : words_(hn::Zero(WordTag())) {}
  /// Those lanes of one vector.
  HWY_INLINE Rows(Lanes lanes, int vector)
      : words_(hn::IfThenElseZero(hn::RebindMask(WordTag(), lanes), bit_of(vector))) {}
  HWY_INLINE static Rows one(int row) { return {lanes_of(std::uint64_t{1} << row % kLanes), row / kLanes}; }

  HWY_INLINE Lanes lanes_in(int vector) const { return hn::RebindMask(Tag(), hn::TestBit(words_, bit_of(vector))); }
  HWY_INLINE bool any() const { return !hn::AllTrue(WordTag(), words_ == hn::Zero(WordTag())); }
  /// A bit for each that has any of them.
  HWY_INLINE std::uint64_t vectors() const {
    std::array<std::uint64_t, kLanes> words;
    hn::StoreU(words_, WordTag(), words.data());
    std::uint64_t vectors = 0;
#pragma GCC unroll 8
    for (const std::uint64_t word : words) vectors |= word;
    return vectors;
  }

  HWY_INLINE Rows operator&(Rows other) const { return Rows(hn::And(words_, other.words_)); }
  HWY_INLINE Rows operator^(Rows other) const { return Rows(hn::Xor(words_, other.words_)); }
  HWY_INLINE void operator|=(Rows other) { words_ = hn::Or(words_, other.words_); }
  HWY_INLINE Rows without(Rows other) const { return Rows(hn::AndNot(other.words_, words_)); }
  /// All of them if the word has that bit, and otherwise none.
  HWY_INLINE Rows if_set(std::uint64_t word, int bit) const {
    return Rows(hn::IfThenElseZero(hn::TestBit(hn::Set(WordTag(), word), bit_of(bit)), words_));
  }

 private:
  HWY_INLINE explicit Rows(Words words) : words_(words) {}
  HWY_INLINE static Words bit_of(int number) { return hn::Set(WordTag(), std::uint64_t{1} << number); }

  Words words_;
};

/// How many slots each row has free. The counts are kept by binary digit, so that all the rows' change at once.
class FreeSlots {
 public:
  /// Once for each row.
  void add_row(int row, std::size_t slots) {
    digits_.resize(std::max<std::size_t>(digits_.size(), std::bit_width(slots)));
    for (std::size_t digit = 0; digit < digits_.size(); ++digit) digits_[digit] |= Rows::one(row).if_set(slots, digit);
  }

  HWY_INLINE Rows rows_with_any() const {
    Rows rows;
    for (const Rows digit : digits_) rows |= digit;
    return rows;
  }
  /// One for each of these rows, which must have one.
  HWY_INLINE void take(Rows rows) {
    for (Rows& digit : digits_) {
      digit = digit ^ rows;
      rows = rows & digit;
    }
  }
  HWY_INLINE void give_back(Rows rows) {
    for (Rows& digit : digits_) {
      digit = digit ^ rows;
      rows = rows.without(digit);
    }
  }

 private:
  std::vector<Rows> digits_;  // From the lowest: the rows in which it is 1.
};

}  // namespace backsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
