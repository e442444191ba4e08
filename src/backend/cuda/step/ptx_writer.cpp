#include "backend/cuda/step/ptx_writer.h"

#include <cstddef>
#include <stdexcept>

#include "backend/cuda/step/ptx.h"

namespace backsweep::cuda {
namespace {

using plan::Step;
using plan::StepId;
using plan::StepOp;

// With `.rn` the driver may not fuse a product into a sum. The operands are 1 to 3, and the result is 0.
std::string_view instructions_of(StepOp op, bool is_flag) {
  switch (op) {
    case StepOp::kRead:
    case StepOp::kCopy: return is_flag ? "mov.pred {0}, {1};" : "mov.f64 {0}, {1};";
    case StepOp::kAdd: return "add.rn.f64 {0}, {1}, {2};";
    case StepOp::kSubtract: return "sub.rn.f64 {0}, {1}, {2};";
    case StepOp::kMultiply: return "mul.rn.f64 {0}, {1}, {2};";
    case StepOp::kDivide: return "div.rn.f64 {0}, {1}, {2};";
    case StepOp::kMin: return "setp.lt.f64 %p, {1}, {2}; selp.f64 {0}, {1}, {2}, %p;";
    case StepOp::kMax: return "setp.gt.f64 %p, {1}, {2}; selp.f64 {0}, {1}, {2}, %p;";
    case StepOp::kAbs: return "abs.f64 {0}, {1};";
    case StepOp::kSqrt: return "sqrt.rn.f64 {0}, {1};";
    case StepOp::kFloor: return "cvt.rmi.f64.f64 {0}, {1};";
    case StepOp::kExponent: return "mov.b64 %a, {1}; shr.u64 %a, %a, 52; sub.s64 %a, %a, 1023; cvt.rn.f64.s64 {0}, %a;";
    case StepOp::kFraction:
      return "mov.b64 %a, {1}; and.b64 %a, %a, 0xfffffffffffff; or.b64 %a, %a, 0x3ff0000000000000; mov.b64 {0}, %a;";
    case StepOp::kPowerOfTwo:
      return "add.rn.f64 %x, {1}, 0d43300000000003ff; mov.b64 %a, %x; shl.b64 %a, %a, 52; mov.b64 {0}, %a;";
    case StepOp::kWiden:
      return "abs.f64 %x, {2}; mul.rn.f64 %x, %x, {3}; setp.gt.f64 %p, {1}, %x; selp.f64 {0}, {1}, %x, %p;";
    case StepOp::kSelect:
      return is_flag ? "xor.pred %p, {1}, {2}; and.pred %p, %p, {3}; xor.pred {0}, %p, {2};"
                     : "selp.f64 {0}, {1}, {2}, {3};";
    case StepOp::kGreater: return "sub.rn.f64 %x, {1}, {2}; setp.gt.f64 {0}, %x, {3};";
    case StepOp::kAtMost: return "sub.rn.f64 %x, {1}, {2}; setp.le.f64 {0}, %x, {3};";
    case StepOp::kAnd: return "and.pred {0}, {1}, {2};";
    case StepOp::kOr: return "or.pred {0}, {1}, {2};";
    case StepOp::kAndNot: return "not.pred %p, {2}; and.pred {0}, {1}, %p;";
    case StepOp::kNot: return "not.pred {0}, {1};";
    default: throw std::logic_error("a source has no instructions");
  }
}

}  // namespace

std::string PtxWriter::name(StepId id) const {
  return id == plan::kNoStep ? "" : fmt::format("%{}{}", program_.steps[id].is_flag ? 'f' : 'v', id);
}

void PtxWriter::begin_kernel(std::size_t argument_bytes) {
  const std::size_t count = program_.steps.size() + program_.outputs.size();
  line(".version 7.0\n.target sm_75\n.address_size 64");
  line(".visible .entry {}(.param .align 8 .b8 arguments[{}]) {{", kStepKernelName, argument_bytes);
  line(".reg .f64 %x, %v<{0}>, %next<{0}>; .reg .pred %p, %f<{0}>, %next_f<{0}>;", count);
  line(".reg .b64 %a, %row, %operands, %constants, %at<{0}>; .reg .b32 %i, %j, %lane, %lanes, %bar, %end, %n<{0}>;",
       count);
  load_argument("u32", "lanes", offsetof(LaneArguments, count));
  line("mov.u32 %i, %ctaid.x; mov.u32 %j, %ntid.x; mov.u32 %lane, %tid.x; mad.lo.u32 %lane, %i, %j, %lane;");
  line("setp.ge.u32 %p, %lane, %lanes; @%p ret;");
  load_argument("u64", "operands", offsetof(LaneArguments, operands));
  load_argument("u64", "constants", offsetof(LaneArguments, constants));
  line("mul.wide.u32 %row, %lanes, 8;");
  line("mad.wide.u32 %operands, %lane, 8, %operands; mad.wide.u32 %constants, %lane, 8, %constants;");
}

void PtxWriter::load_argument(std::string_view type, std::string_view to, std::size_t offset) {
  line("ld.param.{} %{}, [arguments+{}];", type, to, offset);
}

void PtxWriter::load_address(std::size_t own, std::size_t slot) {
  line("mad.lo.u64 %a, %row, {}, %operands; ld.global.u64 %at{}, [%a];", slot, own);
}

void PtxWriter::initialise(StepId id) {
  const Step& step = program_.steps[id];
  if (step.op == StepOp::kLiteral || step.is_kept()) {
    step.is_flag ? line("setp.ne.u32 %f{}, {}, 0;", id, step.bits & 1)
                 : line("mov.f64 %v{}, 0d{:016x};", id, step.bits);
  } else if (step.op == StepOp::kConstant) {
    line("mad.lo.u64 %a, %row, {}, %constants; ld.global.f64 %v{}, [%a];", step.slot, id);
  } else if (is_unchanging_[id]) {
    compute(id);
  }
}

void PtxWriter::compute(StepId id) {
  const Step& step = program_.steps[id];
  const auto is_literal = [&](int operand, double value) { return program_.steps[step.in[operand]].is_literal(value); };
  std::string_view pattern = instructions_of(step.op, step.is_flag);
  if (step.op == StepOp::kWiden && is_literal(0, 0)) {
    pattern = is_literal(2, 1) ? "abs.f64 {0}, {2};" : "abs.f64 %x, {2}; mul.rn.f64 {0}, %x, {3};";
  } else if (step.op == StepOp::kWiden && is_literal(2, 1)) {
    pattern = "abs.f64 %x, {2}; setp.gt.f64 %p, {1}, %x; selp.f64 {0}, {1}, %x, %p;";
  } else if ((step.op == StepOp::kGreater || step.op == StepOp::kAtMost) && is_literal(1, 0)) {
    pattern = step.op == StepOp::kGreater ? "setp.gt.f64 {0}, {1}, {3};" : "setp.le.f64 {0}, {1}, {3};";
  }
  line(fmt::runtime(pattern), name(id), name(step.in[0]), name(step.in[1]), name(step.in[2]));
}

void PtxWriter::load_memory_address() {
  static_assert(offsetof(CycleArguments, memory) == offsetof(RunArguments, memory) &&
                offsetof(CycleArguments, memory_size) == offsetof(RunArguments, memory_size));
  load_argument("u64", "memory", offsetof(RunArguments, memory));
  load_argument("u64", "a", offsetof(RunArguments, memory_size));
  line("mul.wide.u32 %b, %lane, 8; mad.lo.u64 %memory, %a, %b, %memory;");
}

void PtxWriter::load_table_address(const Step& step) {
  load_argument("u64", "a", offsetof(RunArguments, tables) + step.slot * sizeof(double*));
}

void PtxWriter::read_table(StepId id, const Step& step) {
  load_table_address(step);
  line("mad.wide.u32 %a, %i, 8, %a; ld.global.nc.f64 %v{}, [%a];", id);
}

void PtxWriter::run_step(StepId id) {
  const Step& step = program_.steps[id];
  const StepId a = step.in[0], b = step.in[1];
  if (step.op == StepOp::kLookUp || step.op == StepOp::kLoad || step.op == StepOp::kStore)
    line("cvt.rzi.u32.f64 %i, %v{};", a);
  switch (step.op) {
    case StepOp::kBar: return line("mov.f64 %v{}, %number;", id);
    case StepOp::kLookUp: return read_table(id, step);
    case StepOp::kLoad: return line("mad.wide.u32 %a, %i, 8, %memory; ld.global.f64 %v{}, [%a];", id);
    case StepOp::kStore: return line("mad.wide.u32 %a, %i, 8, %memory; st.global.f64 [%a], %v{};", b);
    case StepOp::kAssign: return line("mov.{} {}, {};", program_.steps[a].is_flag ? "pred" : "f64", name(a), name(b));
    case StepOp::kIf: return line("@!%f{0} bra END{1}; BEGIN{1}:", a, id);
    case StepOp::kEnd:
      if (b != plan::kNoStep) line("@%f{} bra BEGIN{};", b, a);
      return line("END{}:", a);
    default: return compute(id);
  }
}

// In two rounds, since one carried value may be another's next.
void PtxWriter::carry() {
  for_each(StepOp::kCarried, [&](StepId id, const Step& step) {
    step.is_flag ? line("mov.pred %next_f{}, %f{};", id, step.in[0]) : line("mov.f64 %next{}, %v{};", id, step.in[0]);
  });
  for_each(StepOp::kCarried, [&](StepId id, const Step& step) {
    step.is_flag ? line("mov.pred %f{0}, %next_f{0};", id) : line("mov.f64 %v{0}, %next{0};", id);
  });
}

std::string PtxWriter::end_kernel() {
  line("ret;\n}}");
  return std::move(text_);
}

}  // namespace backsweep::cuda
