#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "core/split_mix.h"
#include "data/demo.h"

// Only whole numbers, the four basic operations and rounding are used, which give the same bits everywhere.

namespace backsweep::data {
namespace {

constexpr int kDemoDays = 2608;  // The weekdays from 2015-01-05 to 2025-01-01.
constexpr Time kFirstDemoDay = 16'440 * kDay;

// SplitMix64.
class Noise {
 public:
  explicit Noise(std::uint64_t seed) : state_(seed) {}

  double between(double least, double most) {
    return least + (most - least) * (static_cast<double>(mixed(state_ += 0x9e3779b97f4a7c15) >> 11) * 0x1p-53);
  }

  /// Bell-shaped, with a mean of 0 and a deviation of 1.
  double normal() {
    double sum = 0;
    for (int draw = 0; draw < 3; ++draw) sum += between(-1, 1);
    return sum;
  }

 private:
  std::uint64_t state_;
};

// In days from the first.
struct DemoListing {
  const char* name;
  int first = 0;
  int end = kDemoDays;
  int halt = 0;
  int halt_end = 0;
};

constexpr auto kDemoShares = std::to_array<DemoListing>({
    {"ACORN"},
    {"AMBER"},
    {"ANVIL"},
    {"BIRCH"},
    {"BRINE", 0, 1130},
    {"CEDAR"},
    {"CLOVE"},
    {"COMET", 390},
    {"DELTA"},
    {"DUNES"},
    {"EMBER", 0, kDemoDays, 1500, 1512},
    {"FABLE"},
    {"FJORD"},
    {"FLINT", 0, 1875},
    {"GLADE"},
    {"GROVE"},
    {"HAZEL", 820},
    {"HERON"},
    {"INLET"},
    {"IVORY"},
    {"JUNCO"},
    {"KNOLL", 260, 2210},
    {"LARCH"},
    {"LOTUS"},
    {"MAPLE"},
    {"MARSH"},
    {"NOMAD", 1410},
    {"OASIS"},
    {"OTTER"},
    {"PLUME"},
    {"QUILL", 0, 640},
    {"RAVEN"},
    {"SLATE"},
    {"TULIP", 1930},
    {"UMBER"},
    {"VIOLA"},
    {"WHARF"},
});

// Calm years that rise, and rough spells that fall.
std::vector<double> market_returns(Noise& noise) {
  std::vector<double> returns(kDemoDays);
  bool is_rough = false;
  for (double& each : returns) {
    if (noise.between(0, 1) < (is_rough ? 0.012 : 0.003)) is_rough = !is_rough;
    each = is_rough ? 0.017 * noise.normal() - 0.001 : 0.007 * noise.normal() + 0.0006;
  }
  return returns;
}

std::vector<double> walk(const std::vector<double>& market, double beta, double own_size, double drift, Noise& noise) {
  std::vector<double> closes;
  closes.reserve(market.size());
  double price = noise.between(30, 150);
  for (const double move : market) closes.push_back(price *= 1 + drift + beta * move + own_size * noise.normal());
  return closes;
}

std::vector<double> share_closes(const std::vector<double>& market, Noise& noise) {
  const double beta = noise.between(0.6, 1.4), own_size = noise.between(0.008, 0.02);
  return walk(market, beta, own_size, 0, noise);
}

// It strays from a fixed share of its twin's price, and is drawn back within weeks.
std::vector<double> twin_of(std::vector<double> closes, Noise& noise) {
  double spread = 0;
  for (double& close : closes) {
    spread = 0.95 * spread + 0.006 * noise.normal();
    close *= 0.8 * (1 + spread);
  }
  return closes;
}

Symbol symbol_of(const DemoListing& listing, const std::vector<double>& closes, double range, Noise& noise) {
  const auto in_cents = [](double price) { return std::max(std::round(price * 100), 1.0) / 100; };
  BarColumns bars{.source = std::string("demo-universe (") + listing.name + ")", .zone_known = false};
  const double usual_volume = noise.between(2e5, 5e6);
  for (int day = listing.first; day < listing.end; ++day) {
    if (day >= listing.halt && day < listing.halt_end) continue;
    const double before = closes[std::max(day - 1, 0)], close = in_cents(closes[day]);
    // A tenth of a day's variance comes overnight, and the open then tells nothing of the close.
    const double open = in_cents(before + 0.1 * (closes[day] - before) + before * 0.3 * range * noise.normal());
    bars.time.push_back(kFirstDemoDay + (day / 5 * 7 + day % 5) * kDay);
    bars.open.push_back(open);
    bars.high.push_back(in_cents(std::max(open, close) * (1 + noise.between(0, range / 2))));
    bars.low.push_back(in_cents(std::min(open, close) * (1 - noise.between(0, range / 2))));
    bars.close.push_back(close);
    bars.volume.push_back(std::round(usual_volume * noise.between(0.5, 1.5)));
  }
  return {listing.name, Bars(std::move(bars))};
}

}  // namespace

bool is_demo_universe(const std::string& path) { return path == "demo-universe" && access(path.c_str(), F_OK) != 0; }

std::vector<Symbol> demo_symbols() {
  constexpr double kShareRange = 0.016, kBondRange = 0.003;
  Noise noise(7);
  const std::vector<double> market = market_returns(noise);
  std::vector<Symbol> symbols;
  const auto add = [&](const DemoListing& listing, const std::vector<double>& closes, double range) {
    symbols.push_back(symbol_of(listing, closes, range, noise));
  };
  for (const DemoListing& listing : kDemoShares) add(listing, share_closes(market, noise), kShareRange);
  const std::vector<double> twin = share_closes(market, noise);
  add({"TWINA"}, twin, kShareRange);
  add({"TWINB"}, twin_of(twin, noise), kShareRange);
  add({"BONDS"}, walk(market, -0.08, 0.0025, 0.00014, noise), kBondRange);
  std::ranges::sort(symbols, {}, &Symbol::name);
  return symbols;
}

}  // namespace backsweep::data
