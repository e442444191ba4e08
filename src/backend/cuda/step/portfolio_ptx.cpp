#include <cstddef>

#include "backend/cuda/step/ptx.h"
#include "backend/cuda/step/ptx_writer.h"

namespace backsweep::cuda {
namespace {

using plan::Step;
using plan::StepId;
using plan::StepOp;
using plan::SymbolValue;

// Each thread walks its own symbols: the current one is %symbol, and its variables are at %record. A walk of a set has
// the bits that are left of a word in %left, and any walk its place in %position. An input's address is read each time,
// since registers are scarce.
class PortfolioPrinter : private PtxWriter {
 public:
  explicit PortfolioPrinter(const plan::StepProgram& steps) : PtxWriter(steps) {}

  std::string print() && {
    set_up();
    line("NEXT_BAR: .pragma \"nounroll\"; cvt.rn.f64.u32 %number, %bar;");
    load_argument("u64", "a", offsetof(PortfolioArguments, decisions_before));
    line("mad.wide.u32 %b, %bar, 4, %a; ld.global.nc.u32 %decision, [%b];");
    line("mad.wide.u32 %b, %first_time, 4, %a; ld.global.nc.u32 %j, [%b];");
    line("sub.u32 %i, %bar, %first_time; rem.u32 %table_item, %i, {};", plan::kTimesOfABlock);
    line("sub.u32 %i, %i, %table_item; mad.lo.u32 %table_item, %i, %symbols, %table_item;");
    line("sub.u32 %i, %decision, %j; mul.lo.u32 %input_item, %i, %symbols;");
    line("shr.u32 %i, %decision, 6; shr.u32 %j, %j, 6; sub.u32 %i, %i, %j; mul.lo.u32 %flag_item, %i, %symbols;");
    for (StepId id = 0; id < std::ssize(program().steps); ++id) {
      const Step& step = program().steps[id];
      if (!is_unchanging(id) && !step.is_kept() && step.op != StepOp::kSymbolVariable) run(id, step);
    }
    line("add.u32 %bar, %bar, 1; setp.lt.u32 %p, %bar, %end; @%p bra NEXT_BAR;");
    for_each(StepOp::kVariable, [&](StepId id, const Step& step) { write(id, kept_place(step)); });
    return end_kernel();
  }

 private:
  void set_up() {
    begin_kernel(sizeof(PortfolioArguments));
    line(".reg .f64 %number; .reg .b64 %b, %memory, %kept, %sets, %records, %record, %order;");
    line(".reg .b32 %first_time, %symbols, %set_words, %decision, %table_item, %input_item, %flag_item;");
    line(".reg .b32 %symbol, %position, %left;");
    load_memory_address();
    load_argument("u32", "first_time", offsetof(PortfolioArguments, first_time));
    load_argument("u32", "symbols", offsetof(PortfolioArguments, symbols));
    line("mad.lo.u64 %a, %row, {}, %operands; ld.global.u32 %bar, [%a];", program().inputs);
    line("add.u64 %a, %a, %row; ld.global.u32 %end, [%a]; setp.ge.u32 %p, %bar, %end; @%p ret;");
    load_argument("u64", "kept", offsetof(PortfolioArguments, kept));
    load_argument("u64", "sets", offsetof(PortfolioArguments, symbol_memory));
    load_argument("u64", "a", offsetof(PortfolioArguments, symbol_bytes));
    line("mad.wide.u32 %kept, %lane, 8, %kept; cvt.u64.u32 %b, %lane; mad.lo.u64 %sets, %a, %b, %sets;");
    line("add.u32 %i, %symbols, 63; shr.u32 %i, %i, 6; shl.b32 %set_words, %i, 1;");
    line("mad.wide.u32 %records, %set_words, {}, %sets;", 4 * program().sets);
    for (StepId id = 0; id < std::ssize(program().steps); ++id) {
      const Step& step = program().steps[id];
      step.is_kept() ? read(id, kept_place(step)) : initialise(id);
    }
  }

  std::string kept_place(const Step& variable) {
    line("mad.lo.u64 %a, %row, {}, %kept;", variable.slot);
    return "[%a]";
  }
  std::string symbol_place(StepId variable) const {
    return fmt::format("[%record+{}]", program().steps[variable].slot * sizeof(double));
  }

  void read(StepId id, const std::string& place) {
    program().steps[id].is_flag ? line("ld.global.u32 %i, {}; setp.ne.u32 %f{}, %i, 0;", place, id)
                                : line("ld.global.f64 %v{}, {};", id, place);
  }
  void write(StepId id, const std::string& place) {
    program().steps[id].is_flag ? line("selp.u32 %i, 1, 0, %f{}; st.global.u32 {}, %i;", id, place)
                                : line("st.global.f64 {}, %v{};", place, id);
  }

  /// Leaves in %a the address of the word %i of a set.
  void find_word(int set) { line("mad.lo.u32 %i, %set_words, {}, %i; mad.wide.u32 %a, %i, 4, %sets;", set); }

  void begin_walk(StepId id, const Step& step) {
    line("@!%f{} bra END{}; mov.b32 %position, 0; mov.b32 %left, 0;", step.in[0], id);
    if (step.walk() == plan::Walk::kOrder) {
      load_address(id, step.slot);
      line(
          "mad.wide.u32 %order, %input_item, 2, %at{0}; BEGIN{0}: setp.ge.u32 %p, %position, %symbols; @%p bra END{0};",
          id);
      line("mad.wide.u32 %a, %position, 2, %order; ld.global.nc.u16 %symbol, [%a]; add.u32 %position, %position, 1;");
      line("setp.eq.u32 %p, %symbol, {}; @%p bra END{};", plan::kEndOfOrder, id);
    } else {
      // The search has one way out, so that the threads of a warp meet again after it.
      line("BEGIN{0}: setp.eq.u32 %p, %left, 0; setp.lt.and.u32 %p, %position, %set_words, %p; @!%p bra FOUND{0};", id);
      line("mov.b32 %i, %position;");
      find_word(step.slot);
      line("ld.global.u32 %left, [%a]; add.u32 %position, %position, 1; bra BEGIN{};", id);
      line("FOUND{0}: setp.eq.u32 %p, %left, 0; @%p bra END{0};", id);
      line("brev.b32 %i, %left; clz.b32 %i, %i; mad.lo.u32 %symbol, %position, 32, %i; sub.u32 %symbol, %symbol, 32;");
      line("sub.u32 %i, %left, 1; and.b32 %left, %left, %i;");
    }
    line("mad.wide.u32 %record, %symbol, {}, %records;", program().symbol_variables * sizeof(double));
  }

  void assign_to_symbol(const Step& step) {
    write(step.in[1], symbol_place(step.in[0]));
    const Step& variable = program().steps[step.in[0]];
    if (!variable.makes_a_set()) return;
    line("shr.u32 %i, %symbol, 5;");
    find_word(static_cast<int>(variable.bits) - 1);
    line("ld.global.u32 %i, [%a]; selp.u32 %j, 1, 0, %f{};", step.in[1]);
    line("{{ .reg .b32 %bit; and.b32 %bit, %symbol, 31; bfi.b32 %i, %j, %i, %bit, 1; }} st.global.u32 [%a], %i;");
  }

  void read_of_symbol(StepId id, const Step& step) {
    const SymbolValue kind = step.symbol_value();
    if (kind == SymbolValue::kNumber) return line("cvt.rn.f64.u32 %v{}, %symbol;", id);
    if (kind == SymbolValue::kTable || kind == SymbolValue::kTableNow) {
      load_table_address(step);
    } else {
      line("mad.lo.u64 %a, %row, {}, %operands; ld.global.nc.u64 %a, [%a];", step.slot);
    }
    const std::string_view first = step.is_flag                     ? "%flag_item"
                                   : kind == SymbolValue::kTableNow ? "%table_item"
                                   : kind == SymbolValue::kInputNow ? "%input_item"
                                                                    : "0";
    line("mad.lo.u32 %i, %symbol, {}, {}; mad.wide.u32 %a, %i, 8, %a;",
         kind == SymbolValue::kTableNow ? plan::kTimesOfABlock : 1, first);
    if (!step.is_flag) return line("ld.global.nc.f64 %v{}, [%a];", id);
    line("ld.global.nc.u64 %a, [%a]; and.b32 %i, %decision, 63; shr.u64 %a, %a, %i; and.b64 %a, %a, 1;");
    line("setp.ne.u64 %f{}, %a, 0;", id);
  }

  void run(StepId id, const Step& step) {
    const bool is_of_symbol = (step.op == StepOp::kRead || step.op == StepOp::kAssign) &&
                              program().steps[step.in[0]].op == StepOp::kSymbolVariable;
    if (is_of_symbol) return step.op == StepOp::kRead ? read(id, symbol_place(step.in[0])) : assign_to_symbol(step);
    if (step.walk() != plan::Walk::kNone) return begin_walk(id, step);
    if (step.op == StepOp::kOfSymbol) return read_of_symbol(id, step);
    if (step.op != StepOp::kTable) return run_step(id);
    line("mov.b32 %i, %bar;");
    read_table(id, step);
  }
};

}  // namespace

std::string print_portfolio_ptx(const plan::StepProgram& program) { return PortfolioPrinter(program).print(); }

}  // namespace backsweep::cuda
