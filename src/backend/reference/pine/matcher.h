#pragma once

#include <vector>

#include "backend/reference/pine/filler.h"

namespace backsweep::reference::emulator {

/// Takes the price along the path that TradingView assumes inside a bar, and acts on each level that it meets.
class Matcher {
 public:
  Matcher(const Script& script, Position& position, Book& book, Guard& guard, Filler& filler, Notices& notices)
      : script_(script), position_(position), book_(book), guard_(guard), filler_(filler), notices_(notices) {}

  void run(const Bar& bar);
  /// The orders that do not wait for the next open.
  void fill_at_close(const Bar& bar);

 private:
  struct Trigger {
    Turn turn = Turn::kMarket;
    int place = 0;
    double level = 0;
    double direction = 1;  ///< In which the price must move to meet it.
    int key = 0;           ///< Of its order or exit.
    std::size_t holding = 0;
    ExitReason reason = ExitReason::kSignal;

    bool is_limit() const { return turn == Turn::kExitByLimit || turn == Turn::kLimit; }
  };

  std::vector<Trigger> triggers() const;
  void add_exits(std::size_t holding, std::vector<Trigger>& all) const;
  /// How far the price must go.
  double threshold(const Trigger& trigger) const;
  bool is_met(const Trigger& trigger, double price) const;
  std::optional<Trigger> first_on_the_way_to(double end) const;
  void go_to(double end);
  void move(double price);
  void act(const Trigger& trigger);
  void check_account();
  void count_doubt();

  const Script& script_;
  Position& position_;
  Book& book_;
  Guard& guard_;
  Filler& filler_;
  Notices& notices_;
  Bar bar_;
  Moment moment_ = Moment::kOpen;
  double price_ = 0;
};

}  // namespace backsweep::reference::emulator
