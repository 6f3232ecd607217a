#pragma once

#include <doctest/doctest.h>

#include <utility>

#include "node/node.hpp"

namespace rt::test {

/// A node with a driver, whose workers finish at once whatever they are sent.
class Rig {
 public:
  Rig() : node_({.owner = owner, .total = {.cpus = 2 * one_unit}}) {
    node_.on_control_answer(now_, 0, control::talk::Pulse{.live_nodes = 1});
    node_.on_job(now_, JobId{1}, {});
    node_.on_job_prepared(now_, JobId{1}, {});
    say(driver, ipc::Define{1, 1, "f"});
    runs_.reserve(4096);
    run_.dependencies.reserve(4);
  }

  ObjectId spawn() {
    say(driver, ipc::Spawn{.id = {owner, ++serial_}, .constructor = 1});
    return {owner, serial_};
  }

  ObjectId submit(ipc::Ids dependencies = {}, ObjectId actor = {}) {
    say(driver, ipc::Submit{{owner, ++serial_}, 1, actor, {}, {as_bytes("args"), dependencies}});
    return {owner, serial_};
  }

  /// Submits `count` calls, waits for them all, and drops them.
  void round(size_t count, ObjectId actor, bool is_chain) {
    const uint64_t first = serial_ + 1;
    for (size_t i = 0; i < count; ++i) {
      const ObjectId before{owner, serial_};
      const ipc::Ids dependencies(&before, is_chain && i > 0 ? 1 : 0);
      say(driver, ipc::Watch{submit(dependencies, actor)});
    }
    for (const size_t wanted = results_ + count; results_ < wanted;) REQUIRE(turn());
    for (uint64_t serial = first; serial <= serial_; ++serial) say(driver, ipc::Release{{owner, serial}});
  }

  /// Starts what can start, and finishes nothing.
  void dispatch() { node_.step(now_); }
  void finish_all() {
    while (turn()) {
    }
  }
  void crash_workers_after(Duration delay) {
    now_ += delay;
    for (const node::Effect& effect : std::exchange(node_.outbox().effects, {})) {
      const auto* start = std::get_if<node::StartWorker>(&effect);
      if (start != nullptr && !start->is_driver)
        node_.on_worker_exit(now_, start->worker, {.first_unclaimed = 1});
    }
  }
  const node::Node& node() const { return node_; }

  size_t messages = 0;
  /// What the workers answer.
  ipc::Value outcome{.data = as_bytes("done")};

 private:
  static constexpr Owner owner{NodeId{1}, 1};
  static constexpr WorkerId driver{1};

  template <class Message>
  void say(WorkerId from, const Message& message) {
    encoder_.clear();
    node_.on_message(now_, from, encoder_.add(message));
  }

  /// False if the node sent nothing.
  bool turn() {
    const size_t before = messages;
    node_.step(now_);
    node_.outbox().take_messages([&](WorkerId to, Bytes message) {
      ++messages;
      ipc::Decoder in(message);
      const auto tag = in.tag<ipc::Down>();
      if (tag == ipc::Down::ready) ++results_;
      if (tag != ipc::Down::run) return;
      in.read_into(run_);
      runs_.emplace_back(to, run_.ticket);
    });
    for (const node::Effect& effect : node_.outbox().effects) {
      if (const auto* start = std::get_if<node::StartWorker>(&effect))
        node_.on_worker_started(start->worker, 100 + static_cast<int>(number(start->worker)));
    }
    for (const auto& [worker, ticket] : runs_) say(worker, ipc::Done{ticket, 1us, outcome});
    runs_.clear();
    for (const node::Effect& effect : node_.outbox().effects) {
      if (const auto* recall = std::get_if<node::Recall>(&effect))
        node_.on_recalled(now_, *recall, recall->end);
    }
    node_.outbox().effects.clear();
    return messages > before;
  }

  node::Node node_;
  Instant now_;
  ipc::Encoder encoder_;
  ipc::Run run_;
  std::vector<std::pair<WorkerId, ipc::Ticket>> runs_;
  uint64_t serial_ = serials_per_block;
  size_t results_ = 0;
};

}  // namespace rt::test
