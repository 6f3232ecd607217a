#include "deputy.hpp"

#include <pthread.h>

#include <mutex>
#include <thread>

#include "base/log.hpp"
#include "ipc/codec.hpp"
#include "wire/control.capnp.h"
#include "wire/convert.hpp"
#include "wire/errors.hpp"
#include "wire/link.hpp"

namespace rt::raylet {
namespace {

namespace talk = control::talk;

constexpr timespec cpu_time_between_looks{.tv_nsec = 50'000'000};
constexpr Duration longest_step = 60s;

struct Beat {
  std::string head;
  Owner owner;
  talk::Heartbeat heartbeat;
  Instant at = never;
};

void send(const wire::Token& token, const Beat& beat) {
  const auto attempt = [&] {
    kj::AsyncIoContext io = kj::setupAsyncIo();
    wire::Identity identity(token);
    auto link = wire::connect(io, identity, beat.head, talk::node_timeout).wait(io.waitScope);
    auto call = link->peer().castAs<proto::Control>().askRequest();
    wire::write(call.initOwner(), beat.owner);
    call.setQuestion(wire::data(ipc::to_bytes(talk::Question(beat.heartbeat))));
    io.provider->getTimer()
        .timeoutAfter(wire::to_kj(talk::node_timeout), call.send().ignoreResult())
        .wait(io.waitScope);
  };
  KJ_IF_MAYBE (error, kj::runCatchingExceptions(attempt)) {
    log_warning("cannot send a heartbeat during a long step: " + wire::message_of(*error));
  }
}

}  // namespace

struct Deputy::Orders {
  wire::Token token;
  std::mutex mutex;
  Beat latest;

  void follow(clockid_t hot_clock) {
    for (Instant own_last;;) {
      const int error = ::clock_nanosleep(hot_clock, 0, &cpu_time_between_looks, nullptr);
      if (error != 0 && error != EINTR) return;
      const Beat beat = (std::lock_guard(mutex), latest);
      const Instant now = Clock::now();
      if (beat.at == never || now - beat.at > longest_step) continue;
      if (now - std::max(beat.at, own_last) < 2 * talk::heartbeat_interval) continue;
      own_last = now;
      send(token, beat);
    }
  }
};

Deputy::Deputy(const wire::Token& token) : orders_(new Orders{token}) {
  clockid_t hot_clock{};
  if (::pthread_getcpuclockid(::pthread_self(), &hot_clock) != 0)
    throw Failure("this thread has no CPU clock");
  // Nothing can wake it from that sleep, so it ends with the process.
  std::thread([orders = orders_, hot_clock] { orders->follow(hot_clock); }).detach();
}

Deputy::~Deputy() {
  const std::lock_guard lock(orders_->mutex);
  orders_->latest.at = never;
}

void Deputy::on_heartbeat(const std::string& head, Owner owner, const talk::Heartbeat& heartbeat) {
  const std::lock_guard lock(orders_->mutex);
  orders_->latest = {head, owner, heartbeat, Clock::now()};
}

}  // namespace rt::raylet
