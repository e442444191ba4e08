#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "core/cores.h"

namespace backsweep {

/// Calls `work` with each number below `count`. Of several failures it throws the lowest number's, so that the threads
/// never decide which error a user sees. 0 threads is one for each core.
template <typename Work>
void in_parallel(std::size_t count, int threads, const Work& work) {
  if (count == 1) return work(0);
  std::vector<std::exception_ptr> failures(count);
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&] {
    for (std::size_t number = 0; (number = next++) < count;) {
      try {
        work(number);
      } catch (...) {
        failures[number] = std::current_exception();
        next = count;
      }
    }
  };
  const std::size_t wanted = std::min<std::size_t>(count, threads > 0 ? threads : usable_cores());
  std::vector<std::thread> helpers;
  helpers.reserve(wanted);
  try {
    while (helpers.size() + 1 < wanted) helpers.emplace_back(take_turns);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the threads that did start do the work.
  }
  take_turns();
  for (std::thread& helper : helpers) helper.join();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

/// Calls `prepare` with each number below `count` on any thread, and then `finish` with one number at a time, in order.
/// The numbers that are between the two calls differ by less than `threads`. After a failure, no more are finished.
template <typename Prepare, typename Finish>
void prepare_in_parallel(std::size_t count, int threads, const Prepare& prepare, const Finish& finish) {
  std::mutex mutex;
  std::condition_variable turn_passes;
  std::size_t turn = 0;
  std::exception_ptr failure;
  in_parallel(count, threads, [&](std::size_t number) {
    std::exception_ptr own_failure;
    try {
      prepare(number);
    } catch (...) {
      own_failure = std::current_exception();
    }
    std::unique_lock lock(mutex);
    turn_passes.wait(lock, [&] { return turn == number; });
    try {
      if (!failure) own_failure ? std::rethrow_exception(own_failure) : finish(number);
    } catch (...) {
      failure = std::current_exception();
    }
    ++turn;
    turn_passes.notify_all();
    if (failure) std::rethrow_exception(failure);
  });
}

}  // namespace backsweep
