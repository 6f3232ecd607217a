#include "store.hpp"

#include "wire/errors.hpp"

namespace rt::control {

Store::Store(kj::AsyncIoContext& io, journal::Journal journal, const service::Home& home)
    : mailbox_(io.unixEventPort), actors_(std::move(journal), home, callbacks()) {}

StoreCallbacks Store::callbacks() {
  return {.on_replies =
              [this](std::vector<Reply> replies) {
                mailbox_.post([this, replies = std::move(replies)]() mutable {
                  for (Reply& reply : replies) on_reply(std::move(reply));
                });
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
kj::Promise<T> Store::expect(Waiting<T>& waiting) {
  if (waiting.size() >= max_requests_in_flight) {
    throw Failure("the control store has too many requests waiting for its disk");
  }
  auto pair = kj::newPromiseAndFulfiller<T>();
  waiting.emplace(Ticket{++last_ticket_}, kj::mv(pair.fulfiller));
  return kj::mv(pair.promise);
}

kj::Promise<Answer> Store::ask(Request request) {
  kj::Promise<Answer> answer = expect(answers_);
  actors_.send(Asked{Ticket{last_ticket_}, std::move(request)});
  return answer;
}

kj::Promise<std::string> Store::library(const std::string& hash) {
  kj::Promise<std::string> bytes = expect(libraries_);
  actors_.read_library(Ticket{last_ticket_}, hash);
  return bytes;
}

void Store::on_reply(Reply reply) {
  auto waiting = kj::mv(answers_.extract(reply.ticket).mapped());
  if (const Refused* refused = std::get_if<Refused>(&reply.answer)) {
    return waiting->reject(wire::refusal(refused->message));
  }
  // A node that died while it was registering has left nothing whose end would report its loss.
  const Registered* registered = std::get_if<Registered>(&reply.answer);
  if (registered != nullptr && !waiting->isWaiting()) node_lost(registered->owner);
  waiting->fulfill(std::move(reply.answer));
}

void Store::on_library(Ticket ticket, std::optional<std::string> bytes) {
  auto waiting = kj::mv(libraries_.extract(ticket).mapped());
  if (!bytes) return waiting->reject(wire::refusal("the cluster has no library with that hash"));
  waiting->fulfill(std::move(*bytes));
}

}  // namespace rt::control
