#include "report/standing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "language/program.h"
#include "report/results.h"

namespace backsweep {
namespace {

const double kEmpty = std::nan("");

// Each symbol's standing.
std::span<const Standing> parts_of(const Standing& standing) {
  return standing.is_portfolio ? std::span(standing.by_symbol) : std::span(&standing, 1);
}

// A row of the table of orders.
struct Entry {
  std::string symbol;
  std::string action;
  std::string type;
  double units = kEmpty;
  double price = kEmpty;
  double share = kEmpty;
  std::string reason;
  double line = kEmpty;
  double awaits_entry = kEmpty;
  std::span<const Column> new_trade_exits;  ///< Empty unless it opens a trade.
  std::string id;
  double then_limit = kEmpty;
};

Entry entry_for(const Ticket& ticket, const Standing& own) {
  return {own.symbol,
          std::string(name_of(ticket.verb)),
          std::string(name_of(ticket.kind)),
          ticket.units,
          ticket.price,
          ticket.share,
          is_exit(ticket.verb) ? std::string(name_of(ticket.reason)) : "",
          ticket.line > 0 ? ticket.line : kEmpty,
          ticket.awaits_entry ? 1.0 : 0.0,
          std::span(own.new_trade_exits).first(ticket.opens_trade ? own.new_trade_exits.size() : 0),
          ticket.id,
          ticket.then_limit.value_or(kEmpty)};
}

// Each symbol's tickets keep their order, but the market exits that they start with come before all the rest, since
// those pay for the entries.
std::vector<Entry> ticket_entries(const Standing& standing, bool only_exits_of_positions = false) {
  std::vector<Entry> first, rest;
  for (const Standing& own : parts_of(standing)) {
    bool is_leading = true;
    for (const Ticket& ticket : own.orders) {
      is_leading &= is_exit(ticket.verb) && ticket.kind == OrderKind::kMarket;
      const bool ends_position = is_exit(ticket.verb) && own.position && side_of(ticket.verb) == own.position->side;
      if (ends_position || !only_exits_of_positions) (is_leading ? first : rest).push_back(entry_for(ticket, own));
    }
  }
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

Table entries_table(const Standing& standing, std::vector<Entry> rows) {
  const auto entries = std::make_shared<const std::vector<Entry>>(std::move(rows));
  const auto field = [&](const char* name, auto member, Digits digits = Digits::kAll) {
    return Field{name, [entries, member](std::size_t row) { return Cell((*entries)[row].*member); }, digits};
  };
  Table table{entries->size(),
              {constant_field("time", standing.time), field("symbol", &Entry::symbol), field("action", &Entry::action),
               field("type", &Entry::type), field("units", &Entry::units, Digits::kEightSignificant),
               field("price", &Entry::price, Digits::kEightSignificant),
               field("share", &Entry::share, Digits::kEightSignificant), field("reason", &Entry::reason),
               field("line", &Entry::line), field("awaits_entry", &Entry::awaits_entry)}};
  if (standing.is_pine) {
    table.fields.insert(table.fields.end(),
                        {field("id", &Entry::id), field("then_limit", &Entry::then_limit, Digits::kEightSignificant)});
  }
  for (std::size_t exit = 0; exit < standing.new_trade_exits.size(); ++exit) {
    const auto cell = [entries, exit](std::size_t row) {
      const std::span<const Column> own = (*entries)[row].new_trade_exits;
      return own.empty() ? kEmpty : own[exit].values.front();
    };
    table.fields.push_back({standing.new_trade_exits[exit].name, cell, Digits::kEightSignificant});
  }
  return table;
}

// A reader is spared the time, and the columns that say nothing about any of these rows.
Table without_idle_columns(Table table) {
  std::erase_if(table.fields, [&](const Field& field) {
    for (std::size_t row = 0; row < table.rows && field.name != "time"; ++row) {
      const Cell cell = field.cell(row);
      const auto* number = std::get_if<double>(&cell);
      if (field.name == "awaits_entry" && cell == Cell(0.0)) continue;
      if (number != nullptr ? !std::isnan(*number) : cell != Cell("")) return false;
    }
    return true;
  });
  return table;
}

std::string notes_on(const Standing& standing, const TradingRules& rules) {
  std::string notes;
  const auto note_if = [&](auto applies, std::string_view note) {
    const auto has_one = [&](const Standing& own) { return std::ranges::any_of(own.orders, applies); };
    if (std::ranges::any_of(parts_of(standing), has_one)) notes += fmt::format("- {}\n", note);
  };
  note_if(
      [&](const Ticket& ticket) { return is_entry(ticket.verb) && ticket.line == 0 && !standing.is_portfolio; },
      "The units of 'long' and 'short' are worked out at the fill; these are for the level, or else the last close.");
  note_if([&](const Ticket& ticket) { return ticket.opens_trade && !standing.new_trade_exits.empty(); },
          "The last columns are the exits that a new trade gets. Percentages and distances count from its first fill.");
  note_if(&Ticket::awaits_entry, "An exit that awaits an entry is to be placed once that entry has filled.");
  note_if([](const Ticket& ticket) { return ticket.then_limit.has_value(); },
          "A stop with a 'then_limit' becomes a limit order at that price.");
  note_if([&](const Ticket& ticket) { return standing.is_pine && ticket.reason != ExitReason::kSignal; },
          "An exit fills once for each entry, by one of its levels. A trailing stop is listed once it is active.");
  if (rules.flat_at_session_end) notes += "- Whatever is held is closed at the last close of each session.\n";
  return notes;
}

}  // namespace

Table position_table(const Standing& standing) {
  const auto held = std::make_shared<std::vector<const Standing*>>();
  for (const Standing& own : parts_of(standing)) {
    if (own.position) held->push_back(&own);
  }
  const auto field = [&](const char* name, auto get, Digits digits = Digits::kAll) {
    return Field{name, [held, get](std::size_t row) { return Cell(std::invoke(get, *(*held)[row])); }, digits};
  };
  const auto number = [&](const char* name, double OpenPosition::* member, Digits digits = Digits::kEightSignificant) {
    return field(name, [member](const Standing& own) { return (*own.position).*member; }, digits);
  };
  Table table{held->size(),
              {field("side", [](const Standing& own) { return std::string(name_of(own.position->side)); }),
               number("units", &OpenPosition::units), field("entry_time", &Standing::entry_time),
               number("entry_price", &OpenPosition::entry_price), number("last_price", &OpenPosition::last_price),
               number("profit", &OpenPosition::profit, Digits::kTwoDecimals)}};
  if (standing.is_portfolio) {
    table.fields.insert(table.fields.begin(), field("symbol", &Standing::symbol));
  } else {
    table.fields.push_back(
        constant_field("liquidation_price", standing.liquidation_price.value_or(kEmpty), Digits::kEightSignificant));
  }
  return table;
}

Table tickets_table(const Standing& standing) { return entries_table(standing, ticket_entries(standing)); }

Table standing_table(const Standing& standing) {
  std::vector<Entry> entries;
  for (const Standing& own : parts_of(standing)) {
    for (const FilledOrder& fill : own.fills)
      entries.push_back({own.symbol, "filled", "market", fill.units, fill.price});
  }
  for (const Standing& own : parts_of(standing)) {
    const OpenPosition held = own.position.value_or(OpenPosition{.entry_price = kEmpty});
    entries.push_back({own.symbol, "position", "", static_cast<double>(held.side) * held.units, held.entry_price});
  }
  if (standing.liquidation_price) entries.push_back({.action = "liquidation", .price = *standing.liquidation_price});
  for (Entry& ticket : ticket_entries(standing)) entries.push_back(std::move(ticket));
  return entries_table(standing, std::move(entries));
}

RunResult fills_at_last_close(const Standing& standing) {
  RunResult at_close{.time = {standing.time}};
  for (const Standing& own : parts_of(standing)) {
    for (FilledOrder fill : own.fills) {
      fill.bar = 0;
      fill.symbol = static_cast<std::int32_t>(at_close.symbols.size());
      at_close.fills.push_back(fill);
    }
    at_close.symbols.push_back(own.symbol);
  }
  return at_close;
}

void write_open_position(const Standing& standing, const Sink& sink) {
  const Table positions = without_idle_columns(position_table(standing));
  if (positions.rows == 0) return;
  constexpr std::string_view kAdvice = "'backsweep orders' lists them all";
  sink(fmt::format("\nStill open, so in the equity of {:.2f} but not among the trades:\n", standing.equity));
  write_excerpt(positions, kAdvice, sink);
  const Table exits = without_idle_columns(entries_table(standing, ticket_entries(standing, true)));
  const bool is_one = positions.rows == 1;
  if (exits.rows == 0)
    return sink(fmt::format("\n{} no stop or other exit for the next bar.\n", is_one ? "It has" : "They have"));
  sink(fmt::format("\n{} exits for the next bar:\n", is_one ? "Its" : "Their"));
  standing.is_portfolio ? write_excerpt(exits, kAdvice, sink) : write_table(exits, Format::kTable, sink);
}

void write_orders(const OrdersResult& result, const TradingRules& rules, const Sink& sink) {
  const Standing& standing = result.standing;
  write_parameters(result.parameters, sink);
  sink(fmt::format("After the bar of {}, {}equity is {:.2f}.\n", format_time(standing.time),
                   standing.is_portfolio ? "" : fmt::format("which closed at {:.8g}, ", standing.close),
                   standing.equity));
  for (const Standing& own : parts_of(standing)) {
    for (const FilledOrder& fill : own.fills) {
      sink(fmt::format("At that close it {} {:.8g}{} at {:.8g}.\n", fill.units > 0 ? "bought" : "sold",
                       std::abs(fill.units), standing.is_portfolio ? " " + own.symbol : "", fill.price));
    }
  }
  const Table positions = without_idle_columns(position_table(standing));
  sink(positions.rows == 0 ? "\nNo position is open.\n" : positions.rows == 1 ? "\nPosition:\n" : "\nPositions:\n");
  if (positions.rows > 0) write_table(positions, Format::kTable, sink);
  const Table tickets = without_idle_columns(tickets_table(standing));
  if (tickets.rows == 0) return sink("\nNo order stands for the next bar.\n");
  sink(standing.is_pine ? "\nOrders, until the script changes or cancels them:\n"
                        : "\nOrders for the next bar only:\n");
  write_table(tickets, Format::kTable, sink);
  if (const std::string notes = notes_on(standing, rules); !notes.empty()) sink("\n" + notes);
}

}  // namespace backsweep
