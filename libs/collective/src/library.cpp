/// The table of <rt/collective/abi.h>.

#include <cmath>

#include "interruption.hpp"
#include "member.hpp"
#include "turns.hpp"

namespace rt::collective {
namespace {

struct Library {
  explicit Library(client::process::Membership membership) : member(std::move(membership)) {}
  Member member;
  Turns turns;
};

Library& library() {
  static Library* const instance = [] {
    std::optional<client::process::Membership> membership = client::process::membership();
    if (!membership) {
      throw Failure(
          "collective calls are made by the members of an actor group, and this is a task or the driver\n"
          "  start one with rt::spawn_group, and make them in its methods");
    }
    auto* made = new Library(*std::move(membership));
    std::atexit([] { library().member.flush(); });
    return made;
  }();
  return *instance;
}

thread_local std::string last_error;

template <class Body>
rt_status status_of(Body body) noexcept {
  try {
    body();
    return RT_OK;
  } catch (const GroupFailure& failure) {
    return last_error = failure.what(), RT_COLLECTIVE_FAILED;
  } catch (const std::bad_alloc&) {
    return last_error = "this process is out of memory", RT_OUT_OF_MEMORY;
  } catch (const std::exception& failure) {
    return last_error = failure.what(), RT_INVALID_ARGUMENT;
  }
}

template <class Body>
rt_status in_turn(Body body) noexcept {
  return status_of([&] {
    const Turns::Turn turn(library().turns);
    body(library().member);
  });
}

Call checked_here(const rt_collective_call& plain) {
  const auto [rank, size] = library().member.place();
  return checked_call(plain, rank, size);
}

rt_status start(const rt_collective_call* plain, void (*done)(void*, rt_status, const char*), void* context) {
  return status_of([&] {
    library().turns.queue([call = checked_here(*plain), done, context] {
      const rt_status status = status_of([&] { library().member.run(call); });
      done(context, status, last_error.c_str());
    });
  });
}

rt_status find_place(int with_local, rt_collective_place* place) {
  if (with_local == 0)
    return status_of([&] { std::tie(place->rank, place->size) = library().member.place(); });
  return in_turn([&](Member& member) {
    const Layout& layout = member.layout();
    *place = {layout.rank, layout.size, layout.local_rank, layout.local_size()};
  });
}

rt_status set_timeout(double seconds) {
  return status_of([&] {
    if (std::isnan(seconds) || seconds <= 0) throw Failure("the timeout of collective calls must be over 0");
    constexpr double forever_seconds = 1e9;
    library().member.set_timeout(std::chrono::duration_cast<Duration>(
        std::chrono::duration<double>(std::min(seconds, forever_seconds))));
  });
}

}  // namespace

extern "C" __attribute__((visibility("default"))) const rt_collective rt_part{
    .size = sizeof(rt_collective),
    .last_error = [] { return last_error.c_str(); },
    .run =
        [](const rt_collective_call* plain) {
          return in_turn([&](Member& member) { member.run(checked_here(*plain)); });
        },
    .start = start,
    .place = find_place,
    .set_timeout = set_timeout,
    .address =
        [](const char** address) {
          return in_turn([&](Member& member) { *address = member.address().c_str(); });
        },
    .regroup =
        [](uint64_t commits, int32_t* source) {
          return in_turn([&](Member& member) { *source = member.regroup(commits); });
        },
    .has_newcomers =
        [](int* answer) {
          return in_turn([&](Member& member) { *answer = member.has_newcomers() ? 1 : 0; });
        },
    .finish = [] { return in_turn([](Member& member) { member.finish(); }); },
    .await_last_word = [] { return in_turn([](Member& member) { member.await_last_word(); }); },
};

}  // namespace rt::collective
