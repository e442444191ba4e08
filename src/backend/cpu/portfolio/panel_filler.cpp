#include "backend/cpu/portfolio/panel_filler.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_for_each.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

namespace backsweep::cpu {
namespace {

// A symbol's plan is compared with so many of the latest, since there may be as many as symbols.
constexpr std::ptrdiff_t kPlansCompared = 16;

int strip_symbols(int symbols) {
  constexpr int kStripsOfAThread = 4;
  const int wanted = symbols / (kStripsOfAThread * tbb::this_task_arena::max_concurrency());
  return wanted < kMaxLanes / 2 ? std::max(wanted, 1) : round_up(wanted, kMaxLanes);
}

/// For so many times, on average.
std::size_t bytes_of(const Panels& panels, plan::PanelId id, std::size_t times) {
  const auto all = static_cast<int>(panels.times().counts_before().size()) - 1;
  return LargeBlock::room(panels[id].bytes_for(panels.rows_before(id.source, all) * times / all + 1));
}

std::size_t bytes_of(const Panels& panels, std::size_t times) {
  std::size_t bytes = 0;
  panels.for_each([&](plan::PanelId id) { bytes += bytes_of(panels, id, times); });
  return bytes;
}

}  // namespace

void for_each_strip(int symbols, const std::function<void(int, int)>& visit) {
  const int size = strip_symbols(symbols);
  tbb::parallel_for(0, symbols, size, [&](int first) { visit(first, std::min(first + size, symbols)); });
}

PanelFiller::PanelFiller(plan::PortfolioPlan& plan, const plan::DecisionTimes& times, const Kernels& kernels)
    : panels_(plan, times), symbols_(static_cast<int>(plan.joint().symbols().size())) {
  const int size = strip_symbols(symbols_);
  strips_ = std::vector<Strip>((symbols_ + size - 1) / size);
  for (Strip& strip : strips_) strip.by_stage = std::vector<std::deque<SymbolColumns>>(plan.stages());
  for (int stage = 0; stage < plan.stages(); ++stage) {
    plan.begin_stage(stage);
    formulas_.emplace_back(panels_, stage, kernels);
    for_each_strip(symbols_, [&](int first, int end) {
      Strip& strip = strips_[first / size];
      for (int symbol = first; symbol < end; ++symbol) {
        SymbolWork work(plan.plan_symbol(stage, symbol));
        if (work.panels.empty()) continue;
        std::deque<SymbolColumns>& all = strip.by_stage[stage];
        const auto last = all.rbegin() + std::min(std::ssize(all), kPlansCompared);
        const auto like = std::find_if(all.rbegin(), last, [&](auto& known) { return known.work().is_like(work); });
        if (like != last) {
          like->add_symbol(work, symbol);
        } else {
          all.emplace_back(std::move(work), symbol, panels_, kernels, strip.workspace);
        }
      }
    });
  }
  plan.finish();
  cross_sections_.emplace(panels_);
}

// Freeing thousands of plans would keep the other threads waiting.
PanelFiller::~PanelFiller() {
  tbb::parallel_for_each(strips_, [](Strip& strip) { strip.by_stage.clear(); });
}

std::size_t PanelFiller::bytes_for(plan::PortfolioPlan& plan, const plan::DecisionTimes& times, int stretch) {
  const std::span<const Listing> symbols = plan.joint().symbols();
  const auto longest = static_cast<int>(std::ranges::max_element(symbols, {}, &Listing::size) - symbols.begin());
  std::size_t bytes = bytes_of(Panels(plan, times), std::min(stretch, plan.joint().calendar().bars().size()));
  for (int stage = 0; stage < plan.stages(); ++stage) {
    const SymbolWork work(plan.plan_symbol(stage, longest));
    if (work.panels.empty()) continue;
    // A later stage's plans depend on when its cross-sections start, which is not known yet.
    constexpr std::size_t kSamples = 8;
    std::size_t unlike = 0;
    for (std::size_t sample = 0; sample < kSamples; ++sample) {
      const auto symbol = static_cast<int>(symbols.size() * sample / kSamples);
      unlike += stage > 0 || !work.is_like(SymbolWork(plan.plan_symbol(stage, symbol))) ? 1 : 0;
    }
    const auto [of_a_plan, of_a_symbol] = SymbolColumns::bytes_for(work.plan);
    const std::size_t strips = symbols.size() / strip_symbols(static_cast<int>(symbols.size()));
    bytes += symbols.size() * of_a_symbol + std::max(strips, symbols.size() * unlike / kSamples) * of_a_plan;
  }
  return bytes;
}

std::size_t PanelFiller::bytes_per_time() const {
  constexpr int kManyTimes = 1 << 16;
  return bytes_of(panels_, kManyTimes) / kManyTimes;
}

void PanelFiller::reserve(int stretch) {
  // Each stage overshoots by up to a word, and a stretch may begin inside one.
  const int times =
      std::min(stretch + 64 * (panels_.plan().stages() + 1), panels_.plan().joint().calendar().bars().size());
  memory_.emplace(bytes_of(panels_, times));
  panels_.for_each([&](plan::PanelId id) {
    const std::size_t bytes = bytes_of(panels_, id, times);
    panels_[id].lend({memory_->take(bytes), bytes});
  });
}

void PanelFiller::advance(int end_time) {
  panels_.for_each([&](plan::PanelId id) { panels_[id].drop_before(panels_.rows_before(id.source, end_time_)); });
  advance_stage(panels_.plan().stages() - 1, end_time);
  end_time_ = end_time;
}

// A stage's symbols run a little past the time, so the stages before it must too.
void PanelFiller::advance_stage(int stage, int end_time) {
  int reached = end_time;
  for (const Strip& strip : strips_) {
    for (const SymbolColumns& some : strip.by_stage[stage]) reached = std::max(reached, some.overshoot(end_time));
  }
  if (stage > 0) advance_stage(stage - 1, reached);
  cross_sections_->advance(stage, reached);
  std::vector<plan::PanelId> written;
  panels_.for_each([&](plan::PanelId id) {
    const plan::Source& source = panels_.plan().sources()[id.source];
    if (source.kind == plan::Source::Kind::kOwn && source.stage == stage) written.push_back(id);
  });
  tbb::parallel_for_each(written,
                         [&](plan::PanelId id) { panels_[id].reach(panels_.rows_before(id.source, reached)); });
  tbb::parallel_for_each(strips_, [&](Strip& strip) {
    for (SymbolColumns& some : strip.by_stage[stage]) some.advance(end_time);
  });
  formulas_[stage].advance(end_time);
}

}  // namespace backsweep::cpu
