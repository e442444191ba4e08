#include "backend/cpu/columns/gap_tests.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "trading/tape.h"

namespace backsweep::cpu {
namespace {

using plan::Kind;
using plan::kNoNode;
using plan::Node;
using plan::NodeId;
using plan::Plan;
using trading::kWordBars;

// A source's totals cost about as much as this many windows.
constexpr int kLeastWindows = 4;

// Those between columns that are compared too seldom to get a float copy, and so would be computed for little else.
std::vector<NodeId> lone_comparisons(const Plan& plan) {
  const std::vector<bool> has_float_copy = find_float_copied(plan);
  std::vector<NodeId> found;
  for (NodeId id = 0; id < std::ssize(plan.nodes); ++id) {
    const Node& node = plan.nodes[id];
    if (node.kind == Kind::kCompare && !(has_float_copy[node.in[0]] && has_float_copy[node.in[1]])) found.push_back(id);
  }
  return found;
}

// Each addition to a total is off by up to 2^-53 of its largest. That of a bar before the reach cancels, and a later
// one is added up once more at each level above. The weights and the sum of the taps round too.
std::array<double, kMostLevel + 1> rounding_of(const LinearFilter& gap) {
  std::array<double, kMostLevel + 1> rounding{};
  for (const Tap& tap : gap.taps) {
    double error = 0x1p-53 * tap.size;
    rounding[tap.level] += 64 * error;
    for (int level = tap.level; level >= 0; --level) {
      error *= gap.reach - tap.lag + 1;
      rounding[level] += error;
    }
  }
  return rounding;
}

Plan comparison_alone(const Plan& plan, NodeId comparison, NodeId source, NodeId anchor) {
  std::map<NodeId, NodeId> new_ids{{comparison, kNoNode}};
  for (auto entry = new_ids.end(); entry != new_ids.begin();) {
    const NodeId id = (--entry)->first;  // Operands come before their readers.
    if (id == source || id == anchor) continue;
    plan.for_each_operand(plan.nodes[id], [&](NodeId operand) { new_ids.emplace(operand, kNoNode); });
  }
  Plan alone{.timelines = {plan.timelines[plan.nodes[comparison].timeline]}};
  for (auto& [id, new_id] : new_ids) {
    Node node = plan.nodes[id];
    if (id == source || id == anchor) node = {.kind = Kind::kSeries, .index = id == source ? 0 : 1};
    node.timeline = 0;
    node.relocate([&](NodeId operand) { return new_ids.at(operand); });
    new_id = static_cast<NodeId>(alone.nodes.size());
    alone.nodes.push_back(node);
  }
  plan::Row& row = alone.rows.emplace_back();
  row.columns.fill(kNoNode);
  for (const int plane : {0, 1}) row.signals[plane] = plan::Mask(new_ids[comparison], plane);
  return alone;
}

}  // namespace

GapTests::GapTests(Plan& plan, const Kernels& kernels, Memory& memory) : kernels_(kernels), memory_(memory) {
  if (plan.precision != Precision::kF64) return;  // The nodes would round more than the slack allows for.
  const std::vector<NodeId> comparisons = lone_comparisons(plan);
  if (comparisons.empty()) return;
  const LinearFilters filters(plan);
  std::vector<std::pair<NodeId, LinearFilter>> gaps;
  for (const NodeId id : comparisons) {
    std::optional<LinearFilter> gap = filters.gap_of(plan.nodes[id]);
    if (!gap || gap->windows == 0) continue;
    if (gap->anchor == kNoNode) gap->anchor = gap->source;
    sources_[source_of(*gap)].windows += gap->windows;
    gaps.emplace_back(id, std::move(*gap));
  }
  std::erase_if(gaps, [&](const auto& found) { return sources_[source_of(found.second)].windows < kLeastWindows; });
  for (const auto& [id, gap] : gaps) {
    entries_.push_back({{gap, rounding_of(gap)}, source_of(gap), comparison_alone(plan, id, gap.source, gap.anchor)});
    Totals& totals = sources_[entries_.back().source].totals;
    totals.history = std::max(totals.history, gap.reach);
    // At least one running total, which shows up a source that is not finite.
    totals.levels = std::max(totals.levels, 2);
    for (const Tap& tap : gap.taps) totals.levels = std::max(totals.levels, tap.level + 1);
  }
  for (int index = 0; index < std::ssize(gaps); ++index) {
    const Source& source = sources_[entries_[index].source];
    Node& node = plan.nodes[gaps[index].first];
    node = {.kind = Kind::kGapTest,
            .timeline = node.timeline,
            .in = {source.column, source.anchor, kNoNode, kNoNode},
            .n = round_up(source.totals.history, kWordBars),
            .index = index};
  }
  plan::drop_unused(plan);
}

std::size_t GapTests::source_of(const LinearFilter& gap) {
  const auto found = std::find_if(sources_.begin(), sources_.end(), [&](const Source& source) {
    return source.column == gap.source && source.anchor == gap.anchor;
  });
  if (found != sources_.end()) return found - sources_.begin();
  sources_.push_back({gap.source, gap.anchor});
  return sources_.size() - 1;
}

void GapTests::operator()(const BoundNode& bound, const Tile& tile) {
  Entry& entry = entries_[bound.node->index];
  // One source's totals at a time: a grid has one source, or many that each serve a few neighbouring rows.
  Totals& totals = sources_[entry.source].totals;
  if (const std::pair wanted(entry.source, tile.begin); std::exchange(in_memory_, wanted) != wanted) {
    // An odd number of cache lines keeps the levels from sharing cache sets.
    totals.level_size = ((tile.count / kMaxLanes + kWordBars + totals.history) | 1) * std::size_t{kMaxLanes};
    totals.memory = memory_.totals.room_for(totals.levels * totals.level_size);
    kernels_.find_totals(bound, tile, totals);
  }
  const UnsureBars unsure = kernels_.test_gap(entry.test, totals, bound, tile.count);
  if (unsure.begin < unsure.end) compare_exactly(entry, bound, tile, unsure);
}

// A window's bits depend only on its bars and their numbers, so the nodes may start anywhere before their reach.
void GapTests::compare_exactly(Entry& entry, const BoundNode& bound, const Tile& tile, const UnsureBars& unsure) {
  const int first = std::max(-tile.begin, unsure.begin - round_up(entry.test.gap.reach, kWordBars));
  const auto count = static_cast<std::size_t>(unsure.end - first);
  entry.exact.series = {{bound.in[0] + first, count}, {bound.in[1] + first, count}};
  if (!entry.schedule) {
    const Schedule& schedule = entry.schedule.emplace(entry.exact);
    entry.exact.rows.front().relocate([&](NodeId id) { return schedule.places[id].slot; });
  }
  const auto copy_planes = [&](int /*row*/, int /*count*/, const trading::Store& store, int end) {
    const trading::Signals signals(store, entry.exact.rows.front());
    for (int bar = std::max(store.origin, tile.begin + unsure.begin); bar < end; bar += kWordBars) {
      for (const int plane : {0, 1})
        bound.planes[plane][trading::word_of(bar - tile.begin)] =
            signals.condition_from(plane, trading::word_of(bar))[0];
    }
  };
  TileRunner(entry.exact, *entry.schedule, kernels_, memory_.in_doubt)
      .run(tile.begin + first, tile.begin + unsure.end, copy_planes, [](double) {});
}

}  // namespace backsweep::cpu
