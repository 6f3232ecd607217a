#include "control_link.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "service/sockets.hpp"
#include "wire/convert.hpp"
#include "wire/errors.hpp"

namespace rt::raylet {
namespace {

namespace talk = control::talk;
using Control = proto::Control;

/// A link that answers no heartbeat for this long is taken for dead, in time to dial another before the node
/// is.
constexpr Duration max_silence = 2s;
static_assert(talk::heartbeat_interval + max_silence < talk::node_timeout);
constexpr Duration dial_timeout = 3s;
constexpr Duration first_pause = 20ms;
/// Well within the time that a restarted control store gives its nodes.
constexpr Duration longest_pause = 500ms;

Control::Client control_of(wire::Link& link) { return link.peer().castAs<Control>(); }

}  // namespace

ControlLink::ControlLink(kj::AsyncIoContext& io, wire::Identity& identity, std::string address,
                         Engine& engine, Deputy& deputy)
    : io_(io), identity_(identity), address_(std::move(address)), engine_(engine), deputy_(deputy) {
  tasks_.emplace(static_cast<kj::TaskSet::ErrorHandler&>(*this));
}

void ControlLink::begin(Membership membership, proto::Raylet::Client raylet) {
  owner_ = membership.owner;
  cluster_id_ = membership.cluster_id;
  raylet_ = kj::mv(raylet);
  adopt(kj::mv(membership.link));
}

void ControlLink::close() {
  tasks_.reset();
  link_ = nullptr;
  raylet_ = nullptr;
}

void ControlLink::taskFailed(kj::Exception&& error) {
  log_warning("a call to the control store failed: " + wire::message_of(error));
}

kj::Promise<void> ControlLink::after(Duration delay) {
  // The loop's own idea of now is stale if it has not run for a while.
  return io_.provider->getTimer().atTime(kj::systemPreciseMonotonicClock().now() + wire::to_kj(delay));
}

void ControlLink::adopt(kj::Own<wire::Link> link) {
  link_ = kj::mv(link);
  head_ = service::Endpoint{link_->remote_host(), service::Endpoint::parse(address_).port}.text();
  tasks_->add(link_->when_lost().then([this, number = link_number_] { drop(number, "it was closed"); }));
  came_up_.raise();
}

void ControlLink::drop(uint64_t link_number, const std::string& cause) {
  if (link_number != link_number_) return;
  ++link_number_;
  log_warning("lost the link to the control store, since " + cause);
  went_down_.raise();
  link_ = nullptr;
  engine_.tell([](node::Node& node, Instant now) { node.on_control_link(now, false); });
  tasks_->add(redial(first_pause));
}

kj::Promise<void> ControlLink::redial(Duration pause) {
  return after(pause)
      .then([this] { return wire::connect(io_, identity_, address_, dial_timeout, "the head"); })
      .then([this](kj::Own<wire::Link> link) { return resume(kj::mv(link)); })
      .then([]() -> kj::Promise<void> { return kj::READY_NOW; },
            [this, pause](kj::Exception&& error) {
              const std::string complaint = wire::message_of(error);
              if (std::exchange(last_complaint_, complaint) != complaint) log_warning(complaint);
              return redial(std::min(2 * pause, longest_pause));
            });
}

kj::Promise<void> ControlLink::resume(kj::Own<wire::Link> link) {
  auto call = control_of(*link).resumeNodeRequest();
  wire::write(call.initOwner(), owner_);
  call.setClusterId(wire::text(cluster_id_));
  call.setRaylet(raylet_);
  auto on_answer = [](capnp::Response<Control::ResumeNodeResults>&& answer) {
    return wire::read(answer.getFenced());
  };
  return io_.provider->getTimer()
      .timeoutAfter(wire::to_kj(dial_timeout), call.send().then(kj::mv(on_answer)))
      .then([this, link = kj::mv(link)](const std::string& fenced) mutable {
        if (!fenced.empty()) return engine_.halt({.reason = fenced});
        log_info("the control store is back");
        last_complaint_.clear();
        adopt(kj::mv(link));
        engine_.tell([](node::Node& node, Instant now) { node.on_control_link(now, true); });
      });
}

kj::Promise<capnp::Response<Control::AskResults>> ControlLink::send(const talk::Question& question) {
  auto call = control_of(*link_).askRequest();
  wire::write(call.initOwner(), owner_);
  call.setQuestion(wire::data(ipc::to_bytes(question)));
  return call.send();
}

void ControlLink::ask(const node::AskControl& question) {
  if (!is_up()) return;
  const uint64_t number = link_number_;
  kj::Promise<void> answered =
      send(question.question).then([this, number, ticket = question.ticket](auto&& reply) {
        if (number != link_number_) return;
        auto answer = ipc::from_bytes<talk::Answer>(wire::view(reply.getAnswer()));
        if (std::holds_alternative<talk::Pulse>(answer)) pulsed_.raise();
        engine_.tell(
            [&](node::Node& node, Instant now) { node.on_control_answer(now, ticket, std::move(answer)); });
      });
  if (const auto* heartbeat = std::get_if<talk::Heartbeat>(&question.question)) {
    deputy_.on_heartbeat(head_, owner_, *heartbeat);
    answered = answered.exclusiveJoin(after(max_silence).then([] {
      throw Failure("it answered no heartbeat for " + format_duration(max_silence));
    }));
  }
  tasks_->add(answered.catch_([this, number](kj::Exception&& error) {
    drop(number, wire::is_link_lost(error) ? "it broke" : wire::message_of(error));
  }));
}

void ControlLink::after_next_pulse(std::function<void()> then) {
  tasks_->add(pulsed_.next().exclusiveJoin(when_down()).then(std::move(then)));
}

kj::Promise<void> ControlLink::leave() {
  return is_up() ? send(talk::Leave{}).then([](auto&&) {}, [](kj::Exception&&) {}) : kj::READY_NOW;
}

kj::Promise<void> ControlLink::persist(Call call) {
  if (!is_up()) return came_up_.next().then([this, call] { return persist(call); });
  auto lost =
      went_down_.next().then([]() -> kj::Promise<void> { return wire::refusal("the link was lost"); });
  return kj::evalNow([&] { return call(control_of(*link_)); })
      .exclusiveJoin(kj::mv(lost))
      .then([]() -> kj::Promise<void> { return kj::READY_NOW; },
            [this, call, number = link_number_](kj::Exception&& error) -> kj::Promise<void> {
              if (number == link_number_ && !wire::is_link_lost(error)) return kj::mv(error);
              return after(first_pause).then([this, call] { return persist(call); });
            });
}

kj::Promise<void> ControlLink::persist_in_bulk(Call call, size_t known_bytes) {
  // Loopback carries this much in a moment, even on a busy host, and dialling would slow each small job.
  constexpr size_t quick_bytes = 8 * limits::mib;
  if (known_bytes <= quick_bytes && service::Endpoint::parse(head_).is_loopback())
    return persist(std::move(call));
  return persist([this, call](const Control::Client&) {
    return wire::connect(io_, identity_, head_)
        .then([call](kj::Own<wire::Link> link) { return call(control_of(*link)).attach(kj::mv(link)); },
              [](kj::Exception&&) -> kj::Promise<void> {
                return kj::Exception(kj::Exception::Type::DISCONNECTED, "", 0);
              });
  });
}

void ControlLink::fetch(const std::string& hash,
                        const std::function<void(std::string_view, const std::string&)>& then) {
  const auto call = [hash, then](Control::Client control) {
    auto request = control.getLibraryRequest();
    request.setHash(wire::text(hash));
    return request.send().then([then](auto&& reply) { then(wire::view(reply.getLibrary()), ""); });
  };
  tasks_->add(persist_in_bulk(call).catch_([then](kj::Exception&& error) {
    then({}, "cannot fetch the job's files from the head: " + wire::message_of(error));
  }));
}

}  // namespace rt::raylet
