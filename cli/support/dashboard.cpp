#include "support/dashboard.hpp"

#include <fmt/core.h>
#include <kj/compat/http.h>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "service/sockets.hpp"
#include "support/head.hpp"
#include "wire/control.capnp.h"
#include "wire/convert.hpp"
#include "wire/errors.hpp"
#include "wire/link.hpp"

namespace rt::cli {
namespace {

/// More than the dashboard's own limit, whose error says more.
constexpr Duration answer_timeout = 35s;
constexpr uint64_t max_answer_bytes = limits::library_bytes + limits::mib;
constexpr std::string_view scheme = "http://";

/// The bearer travels in the clear, so it is sent to this host alone.
std::string ask_for_dashboard(kj::AsyncIoContext& io, const wire::Token& token, const std::string& address) {
  if (!service::Endpoint::parse(address).is_loopback()) {
    throw Failure(
        fmt::format("RT_ADDRESS is {}, but a dashboard serves its own host alone\n"
                    "  run this command on the head",
                    address));
  }
  wire::Identity identity(token);
  kj::Own<wire::Link> link = wire::await(wire::connect(io, identity, address), io.waitScope);
  auto described = link->peer().castAs<proto::Control>().describeRequest().send();
  auto url = described.then([](auto&& reply) { return wire::read(reply.getDashboardUrl()); });
  return wire::await(io.provider->getTimer().timeoutAfter(wire::to_kj(answer_timeout), kj::mv(url)),
                     io.waitScope);
}

kj::HttpMethod to_kj(Dashboard::Method method) {
  if (method == Dashboard::Method::get) return kj::HttpMethod::GET;
  return method == Dashboard::Method::post ? kj::HttpMethod::POST : kj::HttpMethod::DELETE;
}

}  // namespace

struct Dashboard::State {
  kj::AsyncIoContext io = kj::setupAsyncIo();
  kj::HttpHeaderTable table;
  std::string host;
  std::string credentials;

  /// A connection serves one call, since the server closes one that idles while a pager holds the output.
  unsigned exchange(kj::HttpMethod method, const std::string& target, Answer& answer) {
    kj::Timer& timer = io.provider->getTimer();
    const kj::TimePoint deadline = kj::systemPreciseMonotonicClock().now() + wire::to_kj(answer_timeout);
    const auto wait = [&](auto promise) {
      return wire::await(timer.timeoutAt(deadline, kj::mv(promise)), io.waitScope);
    };
    kj::Own<kj::NetworkAddress> address =
        wire::await(io.provider->getNetwork().parseAddress(host.c_str()), io.waitScope);
    kj::Own<kj::HttpClient> client = kj::newHttpClient(timer, table, *address);
    kj::HttpHeaders headers(table);
    headers.set(kj::HttpHeaderId::HOST, host.c_str());
    headers.add("Authorization", credentials.c_str());
    kj::HttpClient::Response response =
        wait(client->request(method, target.c_str(), headers, uint64_t{0}).response);
    response.headers->forEach(
        [&](kj::StringPtr name, kj::StringPtr value) { answer.headers[name.cStr()] = value.cStr(); });
    answer.body = wire::view(wait(response.body->readAllBytes(max_answer_bytes)).asPtr().asConst());
    return response.statusCode;
  }
};

Dashboard::Dashboard() : state_(std::make_unique<State>()) {
  const service::Home home = service::Home::from_environment();
  const std::optional<service::ClusterInfo> head = find_head(home);
  if (!head)
    throw Failure(
        fmt::format("no cluster is running in {}\n  start one with `rt start --head`", home.path()));
  const wire::Token token = wire::read_token(home.token_file());
  const std::string url =
      head->dashboard_url.empty() ? ask_for_dashboard(state_->io, token, head->address) : head->dashboard_url;
  if (!url.starts_with(scheme))
    throw Failure("the cluster at " + head->address + " is a private one, with no dashboard");
  state_->host = url.substr(scheme.size());
  state_->credentials = "Bearer " + wire::http_token(token);
}

Dashboard::~Dashboard() = default;

Dashboard::Answer Dashboard::call(Method method, const std::string& route) {
  Answer answer;
  unsigned status = 0;
  try {
    status = state_->exchange(to_kj(method), "/api/rt/" + route, answer);
  } catch (const Failure& failure) {
    throw Failure(fmt::format("the dashboard at {} does not answer: {}", state_->host, failure.what()));
  }
  if (status == 200) return answer;
  if (status == 401) throw Failure("wrong token: the one in RT_HOME has changed since the cluster started");
  if (answer.body.starts_with('{')) throw Failure(Json::parse(answer.body)["error"].text());
  throw Failure(fmt::format("the dashboard at {} answers with HTTP status {}", state_->host, status));
}

}  // namespace rt::cli
