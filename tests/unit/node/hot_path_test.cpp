// Guards the hot path with counts, which unlike times are the same on every machine.
#include <doctest/doctest.h>

#include <cstdlib>
#include <new>

#include "rig.hpp"

using namespace rt;
using test::Rig;

namespace {

size_t allocations = 0;
size_t allocated_bytes = 0;

}  // namespace

void* operator new(size_t size) {
  ++allocations;
  allocated_bytes += size;
  void* memory = std::malloc(size);
  return memory != nullptr ? memory : throw std::bad_alloc();
}
void* operator new(size_t size, std::align_val_t alignment) {
  ++allocations;
  allocated_bytes += size;
  void* memory =
      std::aligned_alloc(static_cast<size_t>(alignment), round_up(size, static_cast<size_t>(alignment)));
  return memory != nullptr ? memory : throw std::bad_alloc();
}
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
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

TEST_CASE("a queued task costs the raylet at most 340 bytes, which leaves 60 for its submitter") {
  constexpr size_t tasks = 1'000'000;
  Rig rig;
  allocated_bytes = 0;
  for (size_t i = 0; i < tasks; ++i) rig.submit();
  // This counts the tables that were outgrown too.
  CHECK(allocated_bytes / tasks <= 340 + 8);
}
