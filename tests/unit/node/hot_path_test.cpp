// Guards the hot path with counts, which unlike times are the same on every machine.
#include <doctest/doctest.h>

#include <cstdlib>
#include <new>

#include "node/node.hpp"

using namespace rt;

namespace {

size_t allocations = 0;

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

  /// Submits `count` calls, waits for them all, and drops them.
  void round(size_t count, ObjectId actor, bool is_chain) {
    const uint64_t first = serial_ + 1;
    for (size_t i = 0; i < count; ++i) {
      const ObjectId before{owner, serial_};
      const ipc::Ids dependencies(&before, is_chain && i > 0 ? 1 : 0);
      say(driver, ipc::Submit{{owner, ++serial_}, 1, actor, {}, {as_bytes("args"), dependencies}});
      say(driver, ipc::Watch{{owner, serial_}});
    }
    for (const size_t wanted = results_ + count; results_ < wanted;) REQUIRE(turn());
    for (uint64_t serial = first; serial <= serial_; ++serial) say(driver, ipc::Release{{owner, serial}});
  }

  size_t messages = 0;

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
    for (const auto& [worker, ticket] : runs_)
      say(worker, ipc::Done{ticket, 1us, {.data = as_bytes("done")}});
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

}  // namespace

void* operator new(size_t size) {
  ++allocations;
  void* memory = std::malloc(size);
  return memory != nullptr ? memory : throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }

TEST_CASE("in steady work a task or a call costs the raylet no allocation and two messages") {
  struct Workload {
    const char* name;
    size_t batch;
    bool calls_actor;
    bool is_chain;
  };
  for (const Workload& workload : {Workload{"task round trips", 1, false, false},
                                   {"batches of tasks", 1000, false, false},
                                   {"chains", 500, false, true},
                                   {"call round trips", 1, true, false},
                                   {"batches of calls", 1000, true, false}}) {
    constexpr size_t tasks = 20'000;
    Rig rig;
    const ObjectId actor = workload.calls_actor ? rig.spawn() : ObjectId{};
    const auto run = [&] {
      for (size_t done = 0; done < tasks; done += workload.batch)
        rig.round(workload.batch, actor, workload.is_chain);
    };
    run();
    rig.messages = allocations = 0;
    run();
    const size_t allocated = allocations;
    INFO(std::string(workload.name));
    CHECK(allocated == 0);
    CHECK(rig.messages <= 2 * tasks + tasks / 100);
  }
}
