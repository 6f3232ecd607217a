/// The launcher's end of a login in which `rt-agent` runs.
#pragma once

#include <functional>

#include "launch/channel.hpp"
#include "launch/login.hpp"
#include "launch/orders.hpp"

namespace rt::launch {

/// The start timeout, and when it began.
struct TimeLimit {
  Duration length = 30s;
  Instant start = Clock::now();

  Instant deadline() const { return start + length; }
  /// For one round of probes. It ends before the limit does, so that the error can say what is shut.
  Duration for_probes() const;
};

struct AgentOptions {
  /// Whether a host without this release of rt is sent a copy.
  bool may_copy = true;
  /// Takes a line for the user. It may be called on any thread.
  std::function<void(const std::string&)> tell = [](const std::string&) {};
  /// See Channel.
  int abandon = -1;
};

/// The host has no rt of this release, and no copy that runs.
class NoRelease : public Failure {
 public:
  using Failure::Failure;
};

/// A Failure from it does not name the host.
class Agent {
 public:
  /// Logs in, and finds or brings rt. The time that a copy takes does not count, and is added to the limit.
  Agent(Login login, const AgentOptions& options, TimeLimit& limit);
  /// Unless it was let go, this waits for the agent to stop its node.
  ~Agent();

  const Login& login() const { return login_; }
  const Hello& hello() const { return hello_; }
  /// Whether it sees the same files as this process.
  bool is_here() const;

  template <class Answer>
  Answer ask(const Order& order, const TimeLimit& limit) {
    return std::get<Answer>(exchange(order, limit));
  }
  /// Returns when the agent has ended, and says why. Throws Late at the deadline.
  std::string await_end(Instant deadline);
  /// Tells the agent to end, without waiting.
  void dismiss();
  /// See Channel.
  void persevere() { channel_.persevere(); }
  void let_go();

 private:
  Reply exchange(const Order& order, const TimeLimit& limit);
  /// What follows the mark, on the next line that has one.
  std::string next_line(Instant deadline);
  std::string send_copy(const std::string& has);

  Login login_;
  Channel channel_;
  Hello hello_;
  bool is_answering_ = false;
  Instant end_by_ = never;
};

}  // namespace rt::launch
