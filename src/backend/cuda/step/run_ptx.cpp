#include <algorithm>
#include <cstddef>

#include "backend/cuda/step/ptx.h"
#include "backend/cuda/step/ptx_writer.h"

namespace backsweep::cuda {
namespace {

using plan::Step;
using plan::StepId;
using plan::StepOp;

// A block may have 48 KB of shared memory on every GPU.
constexpr int kMostShared = (48 << 10) / (kRunThreads * sizeof(double));

// Masks are read 32 bars at a time, into %ni, and %bit picks this bar's.
class RunPrinter : private PtxWriter {
 public:
  explicit RunPrinter(const plan::StepProgram& steps)
      : PtxWriter(steps), is_at_every_bar_(steps.steps.size()), shared_slots_(steps.steps.size(), -1) {
    for (StepId id = 0, depth = 0; const Step& step : steps.steps) {
      is_at_every_bar_[id++] = depth == 0;
      depth += step.op == StepOp::kIf ? 1 : step.op == StepOp::kEnd ? -1 : 0;
    }
    find_shared();
  }

  std::string print() && {
    set_up();
    line("NEXT_WORD: mov.b32 %bit, 1;");
    for_each(StepOp::kInput, [&](StepId id, const Step& step) {
      if (step.is_flag) load_word(id, step);
    });
    for_each_early([&](StepId id, const Step& step) { fetch_next_word(id, step); });
    line("NEXT_BAR: .pragma \"nounroll\";");
    for_each_early([&](StepId id, const Step& step) { run(id, step); });
    for (StepId id = 0; id < std::ssize(program().steps); ++id) {
      if (!is_unchanging(id) && !program().steps[id].is_kept() && !is_early(id)) run(id, program().steps[id]);
    }
    carry();
    line("add.u32 %bar, %bar, 1; add.rn.f64 %number, %number, 1.0; shl.b32 %bit, %bit, 1;");
    line("setp.ne.u32 %p, %bit, 0; @%p bra NEXT_BAR;");
    line("setp.lt.u32 %p, %bar, %end; @%p bra NEXT_WORD;");
    // No lane ends at bar 0. This only keeps the compiler from dropping the fetches.
    line("setp.eq.u32 %p, %end, 0; @%p st.global.u32 [%memory], %fetched;");
    return end_kernel();
  }

 private:
  /// Variables that last, and that most bars do not read, stay out of the registers so that more threads fit.
  void find_shared() {
    std::vector<bool> needs_register(program().steps.size());
    for_each(StepOp::kRead, [&](StepId id, const Step& step) {
      if (is_at_every_bar_[id]) needs_register[step.in[0]] = true;
    });
    // A block's own variable is set for all rows.
    for_each(StepOp::kAssign, [&](StepId /*id*/, const Step& step) {
      if (step.in[2] == plan::kNoStep) needs_register[step.in[0]] = true;
    });
    for_each(StepOp::kVariable, [&](StepId id, const Step& step) {
      if (!step.is_flag && !needs_register[id] && shared_count_ < kMostShared) shared_slots_[id] = shared_count_++;
    });
  }

  std::string shared_place(StepId variable) const {
    return fmt::format("[%shared+{}]", shared_slots_[variable] * kRunThreads * sizeof(double));
  }

  /// The columns and tables that every bar reads are loaded together, so that a thread waits only once.
  bool is_early(StepId id) const {
    const Step& step = program().steps[id];
    return is_at_every_bar_[id] && (step.op == StepOp::kTable || (step.op == StepOp::kInput && !step.is_flag));
  }

  template <class Visit>
  void for_each_early(Visit visit) const {
    for (StepId id = 0; id < std::ssize(program().steps); ++id) {
      if (is_early(id)) visit(id, program().steps[id]);
    }
  }

  // Neighbours mostly share a column, so each thread asks for another of the coming bars, to have them in the cache.
  void fetch_next_word(StepId id, const Step& step) {
    step.op == StepOp::kTable ? load_table_address(step) : line("mov.b64 %a, %at{};", id);
    line("mov.u32 %i, %laneid; add.u32 %i, %i, %bar; add.u32 %i, %i, 1; min.u32 %i, %i, %last_bar;");
    line("mad.wide.u32 %a, %i, 8, %a; ld.global.nc.u32 %i, [%a]; xor.b32 %fetched, %fetched, %i;");
  }

  void set_up() {
    begin_kernel(sizeof(RunArguments));
    line(".reg .f64 %number; .reg .b64 %b, %memory; .reg .b32 %bit, %last_bar, %shared, %fetched;");
    line(".shared .align 8 .f64 variables[{}];", std::max(shared_count_, 1) * kRunThreads);
    line("mov.u32 %shared, variables; mov.u32 %i, %tid.x; mad.lo.u32 %shared, %i, 8, %shared; mov.b32 %fetched, 0;");
    load_argument("u32", "last_bar", offsetof(RunArguments, last_bar));
    load_memory_address();
    line("mad.lo.u64 %a, %row, {}, %operands; ld.global.u32 %bar, [%a];", program().inputs);
    line("add.u64 %a, %a, %row; ld.global.u32 %end, [%a]; and.b32 %bar, %bar, -32; cvt.rn.f64.u32 %number, %bar;");
    for (StepId id = 0; id < std::ssize(program().steps); ++id) {
      initialise(id);
      if (shared_slots_[id] >= 0) line("st.shared.f64 {}, %v{};", shared_place(id), id);
    }
    for_each(StepOp::kInput, [&](StepId id, const Step& step) {
      if (!step.is_flag) load_address(id, step.slot);
    });
  }

  // The address is read each time, since registers are scarce.
  void load_word(StepId id, const Step& step) {
    load_address(id, step.slot);
    line("and.b64 %b, %at{0}, 1; xor.b64 %a, %at{0}, %b; cvt.u32.u64 %j, %b; neg.s32 %j, %j;", id);
    line("shr.u32 %i, %bar, 5; mad.wide.u32 %a, %i, 4, %a; ld.global.nc.u32 %i, [%a]; xor.b32 %n{}, %i, %j;", id);
  }

  void run(StepId id, const Step& step) {
    const StepId a = step.in[0], b = step.in[1];
    switch (step.op) {
      case StepOp::kInput:
        if (step.is_flag) return line("and.b32 %i, %n{0}, %bit; setp.ne.u32 %f{0}, %i, 0;", id);
        return line("mad.wide.u32 %a, %bar, 8, %at{0}; ld.global.nc.f64 %v{0}, [%a];", id);
      case StepOp::kStarting: return line("setp.le.f64 %f{}, %number, %v{};", id, a);
      case StepOp::kTable:
        line("add.u32 %i, %bar, {}; min.u32 %i, %i, %last_bar;", step.bits);
        return read_table(id, step);
      case StepOp::kRead:
        return shared_slots_[a] < 0 ? compute(id) : line("ld.shared.f64 %v{}, {};", id, shared_place(a));
      case StepOp::kAssign:
        return shared_slots_[a] < 0 ? run_step(id) : line("st.shared.f64 {}, %v{};", shared_place(a), b);
      default: return run_step(id);
    }
  }

  std::vector<bool> is_at_every_bar_;
  std::vector<int> shared_slots_;  // By variable; negative for one in a register.
  int shared_count_ = 0;
};

}  // namespace

std::string print_run_ptx(const plan::StepProgram& program) { return RunPrinter(program).print(); }

}  // namespace backsweep::cuda
