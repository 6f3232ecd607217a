// These tests are a job: doctest runs in the driver, on a private cluster of 2 CPUs, 2 declared GPUs, 2 of
// the resource `disk`, a store of 64 MiB and a grace period of 0.5 s.
#pragma once

#include <doctest/doctest.h>
#include <unistd.h>

#include <csignal>
#include <rt/rt.hpp>
#include <thread>

using namespace std::chrono_literals;  // NOLINT(misc-unused-using-decls)

/// The message of the `Error` that `body` must throw.
template <class Error, class Body>
std::string message_of(Body body) {
  try {
    body();
  } catch (const Error& error) {
    return error.what();
  }
  FAIL("nothing was thrown");
  return {};
}

template <class Error, class T>
std::string failure_of(const rt::Ref<T>& ref) {
  return message_of<Error>([&] { rt::get(ref, 60s); });
}

#define CHECK_HAS(text, part)                     \
  do {                                            \
    const std::string whole = (text);             \
    INFO(whole);                                  \
    CHECK(whole.find(part) != std::string::npos); \
  } while (false)

template <class Condition>
bool eventually(Condition condition) {
  const auto end = std::chrono::steady_clock::now() + 60s;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > end) return false;
    std::this_thread::sleep_for(1ms);
  }
  return true;
}

inline bool is_gone(int pid) {
  return eventually([&] { return ::kill(pid, 0) != 0; });
}
inline bool all_is_free() {
  return eventually([] {
    return std::ranges::all_of(rt::nodes(), [](const rt::Node& node) { return node.free == node.total; });
  });
}

template <class T>
T same(T value) {
  return value;
}
inline int own_pid() { return ::getpid(); }

/// Comes back from a restart with what it was given.
struct Ledger {
  int add(int amount) { return total += amount; }
  std::string node() const { return rt::context().node; }
  int pid() const { return ::getpid(); }
  std::vector<int> save() const { return std::vector(state_size, total); }
  void restore(const std::vector<int>& state) { total = state.back(); }
  size_t state_size = 1;
  int total = 0;
};

/// Lets a test decide when other work may go on, and records what happened in what order.
class Gate {
 public:
  rt::Later<int> pass(int value) {
    arrivals_.push_back(value);
    rt::Later<int> later;
    is_open_ ? later.reply(value) : static_cast<void>(waiting_.emplace_back(later, value));
    return later;
  }
  void open() {
    is_open_ = true;
    for (auto& [later, value] : std::exchange(waiting_, {})) later.reply(value);
  }
  bool is_open() const { return is_open_; }
  int note(int value) { return arrivals_.emplace_back(value); }
  std::vector<int> arrivals() const { return arrivals_; }

 private:
  bool is_open_ = false;
  std::vector<int> arrivals_;
  std::vector<std::pair<rt::Later<int>, int>> waiting_;
};

inline std::vector<int> await_arrivals(const rt::Actor<Gate>& gate, size_t count) {
  std::vector<int> seen;
  REQUIRE(eventually([&] { return (seen = rt::get(gate.call<&Gate::arrivals>())).size() >= count; }));
  return seen;
}

/// Tells the gate its pid, and never ends. It does not block in rt, so it lends nothing.
inline int occupy(const rt::Actor<Gate>& gate) {
  gate.call<&Gate::note>(::getpid());
  while (true) ::pause();
}
