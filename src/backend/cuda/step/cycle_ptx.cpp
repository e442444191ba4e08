#include <cstddef>

#include "backend/cuda/step/ptx.h"
#include "backend/cuda/step/ptx_writer.h"

namespace backsweep::cuda {
namespace {

using plan::Step;
using plan::StepId;
using plan::StepOp;

// Bars in each turn of the inner loop. A long program has enough to do in one, and compiles sooner so.
constexpr int kUnrolledBars = 4;
constexpr std::size_t kMostUnrolledSteps = 200;

// Some steps also have %wordi, for a mask's word or a stored value.
class CyclePrinter : private PtxWriter {
 public:
  explicit CyclePrinter(const plan::StepProgram& steps)
      : PtxWriter(steps),
        bars_(steps.has_statements() || steps.steps.size() > kMostUnrolledSteps ? 1 : kUnrolledBars) {}

  std::string print() && {
    declare();
    set_up();
    line("NEXT_MARK: setp.ge.u32 %p, %mark, %last_mark; @%p bra DONE;");
    resume_if_changed();
    run_to_next_mark();
    compare_and_store();
    // No launch has no words. This only keeps the compiler from dropping the fetches.
    line("DONE: setp.eq.u32 %p, %words, 0; @%p st.global.u32 [%operands], %fetched;");
    line("setp.eq.u64 %p, %marks, 0; @%p ret;");
    line("mad.wide.u32 %a, %last_mark, %lanes, %is_changed; selp.u16 %byte, 1, 0, %runs; st.global.u8 [%a], %byte;");
    return end_kernel();
  }

 private:
  /// The outputs' registers are numbered on from the steps.
  template <class Visit>
  void for_each_output(Visit visit) const {
    for (std::size_t slot = 0; slot < program().outputs.size(); ++slot) {
      visit(program().steps.size() + slot, program().outputs[slot], program().steps[program().outputs[slot]].is_flag);
    }
  }

  void declare() {
    const std::size_t count = program().steps.size() + program().outputs.size();
    begin_kernel(sizeof(CycleArguments));
    line(".reg .f64 %bars<{}>; .reg .pred %runs;", count * bars_);
    line(".reg .b64 %b, %offset, %marks, %was_changed, %is_changed, %word<{0}>, %flip<{0}>;", count);
    line(".reg .b32 %words, %span, %before, %mark, %last_mark, %guess;");
    line(".reg .b32 %fetched; mov.b32 %fetched, 0; .reg .b16 %byte;");
    if (program().has_statements()) line(".reg .f64 %number; .reg .b64 %memory;");
  }

  void set_up() {
    if (program().memory > 0) load_memory_address();
    load_argument("u64", "marks", offsetof(CycleArguments, marks));
    load_argument("u64", "was_changed", offsetof(CycleArguments, was_changed));
    load_argument("u64", "is_changed", offsetof(CycleArguments, is_changed));
    load_argument("u32", "words", offsetof(CycleArguments, words));
    load_argument("u32", "span", offsetof(CycleArguments, span));
    load_argument("u32", "before", offsetof(CycleArguments, span_before));
    line("cvt.u64.u32 %a, %lane;");
    line("add.u64 %was_changed, %was_changed, %a; add.u64 %is_changed, %is_changed, %a;");
    line("mov.u32 %i, %ctaid.y; mul.lo.u32 %mark, %i, %span; add.u32 %last_mark, %mark, %span;");
    line("add.u32 %i, %words, {}; div.u32 %i, %i, {}; min.u32 %last_mark, %last_mark, %i;", kMarkBars / 64 - 1,
         kMarkBars / 64);
    line("setp.eq.u32 %runs, %before, 0; mul.lo.u32 %guess, %mark, {}; selp.b32 %guess, %guess, 0, %runs;", kMarkBars);
    for (StepId id = 0; id < std::ssize(program().steps); ++id) set_up(id, program().steps[id]);
    for_each_output([&](std::size_t own, StepId /*step*/, bool /*is_flag*/) {
      load_address(own, program().inputs + own - program().steps.size());
    });
  }

  void set_up(StepId id, const Step& step) {
    initialise(id);
    if (step.op == StepOp::kStarting) {
      // A thread that starts afresh takes the seeds as its guess.
      line("cvt.rzi.u32.f64 %n{0}, %v{1}; max.u32 %n{0}, %n{0}, %guess;", id, step.in[0]);
    } else if (step.op == StepOp::kInput) {
      load_address(id, step.slot);
      if (step.is_flag) line("and.b64 %a, %at{0}, 1; neg.s64 %flip{0}, %a; xor.b64 %at{0}, %at{0}, %a;", id);
    }
  }

  /// Leaves in %b the address of this lane's first carried value at %mark.
  void find_mark() {
    line("mul.wide.u32 %b, %mark, {}; mad.lo.u64 %b, %b, %row, %marks; mad.wide.u32 %b, %lane, 8, %b;",
         program().carried);
  }

  void resume_if_changed() {
    line("@%runs bra RUN;");
    line("add.u32 %i, %mark, %before; sub.u32 %i, %i, 1; div.u32 %i, %i, %before; mul.lo.u32 %mark, %i, %before;");
    line("setp.ge.u32 %p, %mark, %last_mark; @%p bra DONE;");
    line("mad.wide.u32 %a, %mark, %lanes, %was_changed; ld.global.u8 %byte, [%a];");
    line("setp.ne.u32 %runs, %mark, 0; setp.ne.and.u16 %runs, %byte, 0, %runs;");
    line("@!%runs add.u32 %mark, %mark, 1; @!%runs bra NEXT_MARK;");
    find_mark();
    for_each(StepOp::kCarried, [&](StepId id, const Step& step) {
      line("mad.lo.u64 %a, %row, {}, %b; ld.volatile.global.u64 %a, [%a];", step.slot);
      step.is_flag ? line("setp.ne.u64 %f{}, %a, 0;", id) : line("mov.b64 %v{}, %a;", id);
    });
  }

  void run_to_next_mark() {
    line("RUN: mul.lo.u32 %bar, %mark, {0}; add.u32 %end, %bar, {0}; shl.b32 %i, %words, 6; min.u32 %end, %end, %i;",
         kMarkBars);
    line("NEXT_WORD: shr.u32 %j, %bar, 3; cvt.u64.u32 %b, %j;");
    for_each(StepOp::kInput, [&](StepId id, const Step& step) {
      if (!step.is_flag) return fetch_word_of_bars(id);
      line("add.u64 %a, %at{0}, %b; ld.global.nc.u64 %a, [%a]; xor.b64 %word{0}, %a, %flip{0};", id);
    });
    for_each_output([&](std::size_t own, StepId /*step*/, bool is_flag) {
      if (is_flag) line("mov.b64 %word{}, 0;", own);
    });
    line("NEXT_BARS: .pragma \"nounroll\"; mul.wide.u32 %offset, %bar, 8;");
    load_bars();
    for (int bar = 0; bar < bars_; ++bar) run_bar(bar);
    store_bars();
    line("add.u32 %bar, %bar, {}; and.b32 %i, %bar, 63; setp.ne.u32 %p, %i, 0; @%p bra NEXT_BARS;", bars_);
    for_each_output([&](std::size_t own, StepId /*step*/, bool is_flag) {
      if (is_flag) line("add.u64 %a, %at{0}, %b; st.global.u64 [%a], %word{0};", own);
    });
    line("setp.lt.u32 %p, %bar, %end; @%p bra NEXT_WORD;");
  }

  // A lone thread would wait for each 32 bytes in turn, and `prefetch` does not reach the nearest cache.
  void fetch_word_of_bars(StepId column) {
    line("mad.wide.u32 %a, %bar, 8, %at{};", column);
    for (int byte = 0; byte < 64 * 8; byte += 32) {
      line("ld.global.nc.u32 %i, [%a+{}]; xor.b32 %fetched, %fetched, %i;", byte);
    }
  }

  void load_bars() {
    for_each(StepOp::kInput, [&](StepId id, const Step& step) {
      if (step.is_flag) return line("cvt.u32.u64 %n{0}, %word{0}; shr.u64 %word{0}, %word{0}, {1};", id, bars_);
      line("add.u64 %a, %at{}, %offset;", id);
      if (bars_ == 1) return line("ld.global.nc.f64 %bars{}, [%a];", id);
      for (int bar = 0; bar < bars_; bar += 2) {
        line("ld.global.nc.v2.f64 {{%bars{}, %bars{}}}, [%a+{}];", id * bars_ + bar, id * bars_ + bar + 1, 8 * bar);
      }
    });
    for_each_output([&](std::size_t own, StepId /*step*/, bool is_flag) {
      if (is_flag) line("mov.b32 %n{}, 0;", own);
    });
  }

  void run_bar(int bar) {
    if (program().has_statements()) line("cvt.rn.f64.u32 %number, %bar;");
    for (StepId id = 0; id < std::ssize(program().steps); ++id) {
      const Step& step = program().steps[id];
      if (step.op == StepOp::kStarting) {
        line("add.u32 %i, %bar, {1}; setp.le.u32 %f{0}, %i, %n{0};", id, bar);
      } else if (step.op == StepOp::kInput) {
        step.is_flag ? line("and.b32 %i, %n{0}, {1}; setp.ne.u32 %f{0}, %i, 0;", id, 1 << bar)
                     : line("mov.f64 %v{}, %bars{};", id, id * bars_ + bar);
      } else if (!step.is_kept() && !is_unchanging(id)) {
        run_step(id);
      }
    }
    for_each_output([&](std::size_t own, StepId step, bool is_flag) {
      is_flag ? line("@%f{0} or.b32 %n{1}, %n{1}, {2};", step, own, 1 << bar)
              : line("mov.f64 %bars{}, %v{};", own * bars_ + bar, step);
    });
    carry();
  }

  void store_bars() {
    for_each_output([&](std::size_t own, StepId /*step*/, bool is_flag) {
      if (is_flag) {
        return line(
            "cvt.u64.u32 %a, %n{0}; shl.b64 %a, %a, {1}; shr.u64 %word{0}, %word{0}, {2}; or.b64 %word{0}, %word{0}, "
            "%a;",
            own, 64 - bars_, bars_);
      }
      line("add.u64 %a, %at{}, %offset;", own);
      if (bars_ == 1) return line("st.global.f64 [%a], %bars{};", own);
      for (int bar = 0; bar < bars_; bar += 2) {
        line("st.global.v2.f64 [%a+{}], {{%bars{}, %bars{}}};", 8 * bar, own * bars_ + bar, own * bars_ + bar + 1);
      }
    });
  }

  // A rerun goes on until it meets, to the bit, what is stored.
  void compare_and_store() {
    line("add.u32 %mark, %mark, 1; setp.eq.u64 %p, %marks, 0; @%p bra NEXT_MARK;");
    line("setp.eq.u32 %runs, %before, 0;");
    find_mark();
    for_each(StepOp::kCarried, [&](StepId id, const Step& step) {
      step.is_flag ? line("selp.u64 %offset, 1, 0, %f{};", id) : line("mov.b64 %offset, %v{};", id);
      line("mad.lo.u64 %a, %row, {}, %b; ld.global.u64 %word{}, [%a]; st.global.u64 [%a], %offset;", step.slot, id);
      line("setp.ne.or.u64 %runs, %offset, %word{}, %runs;", id);
    });
    line("bra NEXT_MARK;");
  }

  int bars_;
};

}  // namespace

std::string print_cycle_ptx(const plan::StepProgram& program) { return CyclePrinter(program).print(); }

}  // namespace backsweep::cuda
