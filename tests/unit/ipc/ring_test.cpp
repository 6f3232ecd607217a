// Both ends run as threads of one process, since that is all that ThreadSanitizer can see.
#include <doctest/doctest.h>
#include <sched.h>

#include <random>
#include <thread>

#include "base/failure.hpp"
#include "ipc/board.hpp"
#include "ipc/channel.hpp"

using namespace rt;
using namespace rt::ipc;

namespace {

std::string message_number(uint32_t index) {
  std::minstd_rand random(index + 1);
  std::string text(1 + random() % (index % 500 == 0 ? 700'000 : 300), static_cast<char>(index));
  text.back() = static_cast<char>(random());
  return text;
}

}  // namespace

TEST_CASE("messages of any length arrive whole and in order, and a sleeping reader is woken") {
  constexpr uint32_t count = 20'000;
  const auto channel = std::make_unique<Channel>();
  const std::jthread writing([&] {
    RingWriter writer(channel->to_worker);
    for (uint32_t i = 0; i < count; ++i) {
      const std::string text = message_number(i);
      for (Bytes rest = as_bytes(text); !rest.empty(); std::this_thread::yield()) {
        rest = writer.write(rest);
        writer.publish();
        channel->wake_worker();
      }
    }
  });
  RingReader reader(channel->to_worker);
  uint32_t wrong = 0;
  for (uint32_t i = 0; i < count;) {
    const std::optional<Bytes> message = reader.read();
    if (message && as_text(*message) != message_number(i++)) ++wrong;
    reader.release();
    if (!message) channel->sleep_until_message(reader, never);
  }
  CHECK(wrong == 0);
}

TEST_CASE("a worker counts as awake elsewhere only if it last waited on another CPU and does not sleep") {
  const auto channel = std::make_unique<Channel>();
  const std::jthread pinned([&] {
    const int cpu = ::sched_getcpu();
    cpu_set_t only{};
    CPU_SET(cpu, &only);
    CHECK(::sched_setaffinity(0, sizeof only, &only) == 0);

    channel->worker_cpu = cpu + 1;
    CHECK(channel->is_worker_awake_elsewhere());
    channel->worker_sleeps = 1;
    CHECK_FALSE(channel->is_worker_awake_elsewhere());

    channel->sleep_until_message(RingReader(channel->to_worker), Clock::now());
    CHECK(channel->worker_sleeps == 0);
    CHECK_FALSE(channel->is_worker_awake_elsewhere());
  });
}

TEST_CASE("what a writer did not publish before it died is never seen") {
  const auto ring = std::make_unique<Ring>();
  RingWriter writer(*ring);
  REQUIRE(writer.write(as_bytes("kept")).empty());
  writer.publish();
  REQUIRE(writer.write(as_bytes("lost")).empty());
  RingReader reader(*ring);
  CHECK(std::string(as_text(reader.read().value())) == "kept");
  CHECK_FALSE(reader.read());
}

TEST_CASE("a ring full of noise is refused, and never read out of bounds") {
  std::mt19937 random(1);
  const auto ring = std::make_unique<Ring>();
  int refusals = 0;
  for (int round = 0; round < 2000; ++round) {
    for (size_t i = 0; i < 256; ++i) ring->data[i] = static_cast<std::byte>(random() % 4 == 0 ? random() : 0);
    ring->written = round % 10 == 0 ? random() : random() % 256;
    try {
      for (RingReader reader(*ring); reader.read();) {
      }
    } catch (const Failure&) {
      ++refusals;
    }
  }
  CHECK(refusals > 1000);
}

TEST_CASE("each ticket goes to the worker or back to the raylet, never both") {
  constexpr uint64_t count = 100'000;
  const auto claims = std::make_unique<Claims>();
  std::vector<int> claimed(count);
  std::vector<int> recalled(count);
  std::thread worker([&] {
    for (uint64_t ticket = 0; ticket < count; ++ticket) claimed[ticket] = claims->claim(ticket) ? 1 : 0;
  });
  while (claims->first_unclaimed() < count) {
    const uint64_t end = std::min(count, claims->first_unclaimed() + 3);
    for (uint64_t ticket = claims->recall(end); ticket < end; ++ticket) ++recalled[ticket];
  }
  worker.join();
  uint64_t once = 0;
  for (uint64_t ticket = 0; ticket < count; ++ticket) once += claimed[ticket] + recalled[ticket] == 1 ? 1 : 0;
  CHECK(once == count);
}

TEST_CASE("a marked board keeps the raylet awake until the mark is taken") {
  const auto board = std::make_unique<Board>();
  board->mark(70);
  CHECK_FALSE(board->prepare_to_sleep(100));
  std::vector<uint32_t> slots;
  CHECK(board->take_marks(100, [&](uint32_t slot) { slots.push_back(slot); }));
  CHECK(slots == std::vector<uint32_t>{70});
  CHECK(board->prepare_to_sleep(100));
}
