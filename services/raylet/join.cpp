#include "join.hpp"

#include <fmt/core.h>

#include "base/log.hpp"
#include "base/text.hpp"
#include "service/report.hpp"
#include "service/sockets.hpp"
#include "wire/convert.hpp"
#include "wire/errors.hpp"

namespace rt::raylet {
namespace {

/// The rest of the time is for the head to dial back.
constexpr Duration dial_timeout = 4s;
constexpr Duration time_between_attempts = 500ms;

/// The host's name is in a joining node's key, so that hosts cloned from one disk do not fence each other.
std::string node_key(const Applicant& applicant) {
  const std::string secret = read_file(service::Home(applicant.settings.home).node_key_file());
  return wire::sha256(applicant.settings.joins ? secret + applicant.host_name : secret);
}

/// The link's own end is the one interface that is known to lead to the head.
std::string advertised_address(const service::Settings& settings, const wire::Link& link) {
  const service::Endpoint bound = service::Endpoint::parse(settings.raylet_address);
  return service::Endpoint{bound.is_wildcard() ? link.local_host() : bound.host, bound.port}.text();
}

void describe_node(proto::NodeInfo::Builder info, const Applicant& applicant, const std::string& address) {
  const std::string& chosen_name = applicant.settings.node.name;
  info.setName(wire::text(chosen_name.empty() ? applicant.host_name : chosen_name));
  info.setAddress(wire::text(address));
  info.setKey(wire::text(node_key(applicant)));
  info.setIsHead(!applicant.settings.joins);
  wire::write(info.initResources(), applicant.resources.total);
  auto labels = info.initLabels(applicant.resources.labels.size());
  for (size_t i = 0; i < labels.size(); ++i) {
    labels[i].setKey(wire::text(applicant.resources.labels[i].first));
    labels[i].setValue(wire::text(applicant.resources.labels[i].second));
  }
}

kj::Promise<Membership> attempt(kj::AsyncIoContext& io, wire::Identity& identity, Applicant& applicant) {
  const service::Settings& settings = applicant.settings;
  // A head's own control store may be busy with a long journal.
  const Duration patience = settings.joins ? max_time_to_join : service::start_timeout;
  auto late = io.provider->getTimer().atTime(kj::systemPreciseMonotonicClock().now() + wire::to_kj(patience));
  auto on_link = [&applicant](kj::Own<wire::Link> link) {
    const std::string address = advertised_address(applicant.settings, *link);
    auto call = link->peer().castAs<proto::Control>().registerNodeRequest();
    describe_node(call.initInfo(), applicant, address);
    call.setRaylet(applicant.raylet);
    return call.send().then([address, link = kj::mv(link)](auto&& reply) mutable {
      return Membership{kj::mv(link), wire::read(reply.getOwner()), wire::read(reply.getClusterId()),
                        wire::read(reply.getName()), address};
    });
  };
  return wire::connect(io, identity, settings.address, settings.joins ? dial_timeout : patience, "the head")
      .then(kj::mv(on_link))
      .exclusiveJoin(late.then([&settings, patience]() -> Membership {
        throw Failure(fmt::format("the head at {} took the call, but timed out after {} without an answer",
                                  settings.address, format_duration(patience)));
      }));
}

std::string explain(const kj::Exception& error, const Applicant& applicant) {
  const std::string& head = applicant.settings.address;
  std::string cause = wire::message_of(error);
  if (wire::is_link_lost(error)) cause = fmt::format("the head at {} closed the link", head);
  if (error.getType() == kj::Exception::Type::UNIMPLEMENTED)
    cause = fmt::format(
        "{} is the port of a node, and not of its head\n  use the address that the head printed", head);
  return fmt::format("{} cannot join: {}", applicant.host_name, cause);
}

kj::Promise<Membership> keep_trying(kj::AsyncIoContext& io, wire::Identity& identity, Applicant& applicant,
                                    const std::string& last_complaint) {
  auto on_failure = [&io, &identity, &applicant,
                     last_complaint](kj::Exception&& error) -> kj::Promise<Membership> {
    const std::string complaint = explain(error, applicant);
    if (!applicant.settings.is_restart) return wire::refusal(complaint);
    if (complaint != last_complaint) log_warning(complaint);
    return io.provider->getTimer()
        .afterDelay(wire::to_kj(time_between_attempts))
        .then([&io, &identity, &applicant, complaint] {
          return keep_trying(io, identity, applicant, complaint);
        });
  };
  return attempt(io, identity, applicant)
      .then([](Membership joined) -> kj::Promise<Membership> { return joined; }, kj::mv(on_failure));
}

}  // namespace

kj::Promise<Membership> join(kj::AsyncIoContext& io, wire::Identity& identity, Applicant& applicant) {
  return keep_trying(io, identity, applicant, "");
}

}  // namespace rt::raylet
