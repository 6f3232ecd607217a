#pragma once

#include <kj/async-io.h>

#include <map>

#include "service/mailbox.hpp"
#include "store_actors.hpp"

namespace rt::control {

/// The store's actors as the KJ loop sees them: a request gives a promise.
class Store {
 public:
  /// Past this many unanswered requests, as when the disk stalls, more are refused.
  static constexpr size_t max_requests_in_flight = 100'000;

  Store(kj::AsyncIoContext& io, journal::Journal journal, const service::Home& home);

  /// A refusal breaks the promise.
  kj::Promise<Answer> ask(Request request);
  kj::Promise<std::string> library(const std::string& hash);
  void node_lost(Owner owner) { actors_.send(NodeLost{owner}); }
  /// Breaks, with the cause, if the store cannot go on. Call it once.
  kj::Promise<void> when_failed() { return kj::mv(failed_.promise); }

 private:
  template <class T>
  using Waiting = std::map<Ticket, kj::Own<kj::PromiseFulfiller<T>>>;

  StoreCallbacks callbacks();
  void on_reply(Reply reply);
  void on_library(Ticket ticket, std::optional<std::string> bytes);
  template <class T>
  kj::Promise<T> expect(Waiting<T>& waiting);

  uint64_t last_ticket_ = 0;
  Waiting<Answer> answers_;
  Waiting<std::string> libraries_;
  kj::PromiseFulfillerPair<void> failed_ = kj::newPromiseAndFulfiller<void>();
  service::Mailbox mailbox_;
  StoreActors actors_;
};

}  // namespace rt::control
