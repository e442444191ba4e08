#include "trading/account/pine/queue.h"

namespace backsweep::trading::account::emulator {

Queue::Field Queue::add_field(bool is_needed, double otherwise) {
  const Cells::Use use{true, is_needed ? std::nullopt : std::optional<Number>(otherwise)};
  return {*this, fields_.emplace_back(std::vector(capacity_, use), memory_)};
}

Number Queue::row_of(Number index) const {
  if (!is_in_memory()) return index;
  const Number row = first_row_ + index;
  return index.is(0) ? row : either(row >= capacity_, row - capacity_, row);
}

Number Queue::push() {
  const Number index = capacity_ == 1 ? 0 : size();
  size_ = index + 1;
  return index;
}

void Queue::erase(Number index) {
  size_ = capacity_ == 1 ? 0 : size() - 1;
  if (!is_in_memory()) {
    for (Cells& field : fields_) field.shift_down(index);
    return;
  }
  count_to(index, [&](Number moved) {
    for (Cells& field : fields_) field.set(row_of(index - moved), field[row_of(index - moved - 1)]);
  });
  first_row_ = row_of(1);
}

void Queue::for_each(const std::function<void(Number)>& visit) const {
  if (is_in_memory()) return count_to(size(), visit);
  for (int index = 0; index < capacity_; ++index) when(size() > index, [&] { visit(index); });
}

Number Queue::sum(const std::function<Number(Number)>& term) const {
  if (is_in_memory()) {
    Variable<double> total;
    for_each([&](Number index) { total += term(index); });
    return total;
  }
  Number total;
  for (int index = 0; index < capacity_; ++index) total = total + either(size() > index, term(index), 0);
  return total;
}

}  // namespace backsweep::trading::account::emulator
