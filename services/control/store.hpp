#pragma once

#include <kj/async-io.h>

#include <map>

#include "raylet_directory.hpp"
#include "service/mailbox.hpp"
#include "store_actors.hpp"

namespace rt::control {

/// The store's actors as the KJ loop sees them: a request gives a promise.
class Store {
 public:
  /// Past this many unanswered requests, as when the disk stalls, more are refused. Heartbeats never are.
  static constexpr size_t max_requests_in_flight = 100'000;

  Store(kj::AsyncIoContext& io, journal::Journal journal, const service::Home& home, Bounds bounds,
        RayletDirectory& raylets);

  /// A refusal breaks the promise.
  kj::Promise<Answer> ask(Request request);
  kj::Promise<std::string> library(const std::string& hash);
  /// Sends the core its ticks until it is dropped. They come from the thread that reads the heartbeats, so
  /// that the core sees a gap if that thread stands still.
  kj::Promise<void> tick_forever();
  /// Breaks, with the cause, if the store cannot go on. Call it once.
  kj::Promise<void> when_failed() { return kj::mv(failed_.promise); }

 private:
  template <class T>
  using Waiting = std::map<Ticket, kj::Own<kj::PromiseFulfiller<T>>>;

  StoreCallbacks callbacks();
  void on_outbox(Outbox out);
  void on_reply(Reply reply);
  void on_library(Ticket ticket, std::optional<std::string> bytes);
  template <class T>
  kj::Promise<T> expect(Waiting<T>& waiting, bool may_refuse);

  kj::Timer& timer_;
  RayletDirectory& raylets_;
  uint64_t last_ticket_ = 0;
  Waiting<Answer> answers_;
  Waiting<std::string> libraries_;
  kj::PromiseFulfillerPair<void> failed_ = kj::newPromiseAndFulfiller<void>();
  service::Mailbox mailbox_;
  StoreActors actors_;
};

}  // namespace rt::control
