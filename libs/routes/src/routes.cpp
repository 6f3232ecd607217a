#include "routes/routes.hpp"

#include "base/text.hpp"
#include "handlers.hpp"
#include "wire/errors.hpp"

namespace rt::routes {
namespace {

/// A request that only reads is sent again if a service went away under it, since that service is restarted.
constexpr int max_repeats = 2;
constexpr Duration repeat_pause = 100ms;

kj::Promise<Response> attempt(Head& head, const Routes::Work& work, int repeats) {
  return kj::evalNow(work).catch_([&head, work, repeats](kj::Exception&& error) -> kj::Promise<Response> {
    if (!wire::is_link_lost(error)) return error_response(head.client ? 409 : 503, wire::message_of(error));
    if (repeats == 0) return error_response(503, "a service of the cluster went away; try again");
    return head.after(repeat_pause).then([&head, work, repeats] { return attempt(head, work, repeats - 1); });
  });
}

}  // namespace

proto::Control::Client Head::control() {
  if (client) return *client;
  auto dialled = kj::newPromiseAndFulfiller<proto::Control::Client>();
  client = kj::mv(dialled.promise);
  auto& announce = *dialled.fulfiller;
  watching = wire::connect(io, identity, address)
                 .then([this, &announce](kj::Own<wire::Link> opened) {
                   link = kj::mv(opened);
                   announce.fulfill(link->peer().castAs<proto::Control>());
                   return link->when_lost();
                 })
                 .then([this] { client.reset(); },
                       [this, &announce](kj::Exception&& error) {
                         client.reset();
                         announce.reject(kj::mv(error));
                       })
                 .attach(kj::mv(dialled.fulfiller))
                 .eagerlyEvaluate(nullptr);
  return *client;
}

proto::Raylet::Client Head::raylet(uint32_t node) {
  auto call = control().getRayletRequest();
  call.setNode(node);
  return call.send().getRaylet();
}

kj::Promise<void> Head::after(Duration delay) {
  // The loop's own idea of now is stale if it has not run for a while.
  return io.provider->getTimer().atTime(kj::systemPreciseMonotonicClock().now() + wire::to_kj(delay));
}

Routes::Routes(kj::AsyncIoContext& io, wire::Identity& identity, std::string head_address)
    : head_(std::make_unique<Head>(io, identity, std::move(head_address))) {}

Routes::~Routes() = default;

kj::Promise<Response> Routes::handle(const Request& request) {
  return perform([this, request] { return route(*head_, request); }, request.method == "GET");
}

kj::Promise<Response> Routes::perform(const Work& work, bool only_reads) {
  return attempt(*head_, work, only_reads ? max_repeats : 0)
      .exclusiveJoin(head_->after(answer_timeout).then([] {
        return error_response(504, "the cluster gave no answer in " + format_duration(answer_timeout));
      }));
}

}  // namespace rt::routes
