#include "store.hpp"

#include <fmt/core.h>

#include "base/log.hpp"
#include "wire/errors.hpp"
#include "wire/link.hpp"

namespace rt::control {

Store::Store(kj::AsyncIoContext& io, journal::Journal journal, const service::Home& home, Bounds bounds,
             RayletDirectory& raylets)
    : timer_(io.provider->getTimer()),
      raylets_(raylets),
      mailbox_(io.unixEventPort),
      actors_(std::move(journal), home, bounds, callbacks()) {}

StoreCallbacks Store::callbacks() {
  return {.on_outbox =
              [this](Outbox out) {
                mailbox_.post([this, out = std::move(out)]() mutable { on_outbox(std::move(out)); });
              },
          .on_library =
              [this](Ticket ticket, std::optional<std::string> bytes) {
                mailbox_.post([this, ticket, bytes = std::move(bytes)]() mutable {
                  on_library(ticket, std::move(bytes));
                });
              },
          .on_failure =
              [this](std::string cause) {
                mailbox_.post(
                    [this, cause = std::move(cause)] { failed_.fulfiller->reject(wire::refusal(cause)); });
              }};
}

template <class T>
kj::Promise<T> Store::expect(Waiting<T>& waiting, bool may_refuse) {
  if (may_refuse && waiting.size() >= max_requests_in_flight) {
    throw Failure("the control store has too many requests waiting for its disk");
  }
  auto pair = kj::newPromiseAndFulfiller<T>();
  waiting.emplace(Ticket{++last_ticket_}, kj::mv(pair.fulfiller));
  return kj::mv(pair.promise);
}

kj::Promise<Answer> Store::ask(Request request) {
  const auto* asks = std::get_if<NodeAsks>(&request);
  const bool is_heartbeat = asks != nullptr && std::holds_alternative<talk::Heartbeat>(asks->question);
  kj::Promise<Answer> answer = expect(answers_, !is_heartbeat);
  actors_.send(Asked{Ticket{last_ticket_}, std::move(request)});
  return answer;
}

kj::Promise<std::string> Store::library(const std::string& hash) {
  kj::Promise<std::string> bytes = expect(libraries_, true);
  actors_.read_library(Ticket{last_ticket_}, hash);
  return bytes;
}

kj::Promise<void> Store::tick_forever() {
  return timer_.afterDelay(wire::to_kj(tick_interval)).then([this] {
    actors_.send(Tick{});
    return tick_forever();
  });
}

void Store::on_outbox(Outbox out) {
  for (Reply& reply : out.replies) on_reply(std::move(reply));
  for (const Forgotten& job : out.forgotten) raylets_.remove_log(job);
  for (const Death& death : out.deaths) {
    log_info(fmt::format("node {} ({}) is dead: {}", number(death.owner.node), death.name, death.cause));
    raylets_.remove(death.owner);
  }
}

void Store::on_reply(Reply reply) {
  auto waiting = kj::mv(answers_.extract(reply.ticket).mapped());
  if (const Refused* refused = std::get_if<Refused>(&reply.answer)) {
    return waiting->reject(wire::refusal(refused->message));
  }
  waiting->fulfill(std::move(reply.answer));
}

void Store::on_library(Ticket ticket, std::optional<std::string> bytes) {
  auto waiting = kj::mv(libraries_.extract(ticket).mapped());
  if (!bytes) return waiting->reject(wire::refusal("the cluster has no library with that hash"));
  waiting->fulfill(std::move(*bytes));
}

}  // namespace rt::control
