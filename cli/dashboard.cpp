#include <fmt/core.h>

#include <memory>

#include "base/text.hpp"
#include "commands.hpp"
#include "routes/dashboard_url.hpp"
#include "routes/routes.hpp"
#include "service/sign_in.hpp"
#include "support/head.hpp"
#include "support/output.hpp"
#include "support/table.hpp"
#include "wire/errors.hpp"
#include "wire/link.hpp"

namespace rt::cli {
namespace {

void advise_tunnel(const std::string& url, const std::string& head) {
  print_to_stderr(
      fmt::format("The dashboard listens only on the head's loopback. From another host, first run\n"
                  "  ssh -N -L {0}:127.0.0.1:{0} {1}\n",
                  url.substr(url.rfind(':') + 1), service::Endpoint::parse(head).host));
}

int print_link(bool as_json) {
  const service::Home home = service::Home::from_environment();
  const std::string head = expect_head(home).address;
  kj::AsyncIoContext io = kj::setupAsyncIo();
  wire::Identity identity(wire::read_token(home.token_file()));
  const auto await = [&](auto promise) {
    return wire::await(
        io.provider->getTimer().timeoutAfter(wire::to_kj(routes::answer_timeout), kj::mv(promise)),
        io.waitScope);
  };
  kj::Own<wire::Link> link = wire::await(wire::connect(io, identity, head), io.waitScope);
  auto control = link->peer().castAs<proto::Control>();
  const auto cluster = await(control.describeRequest().send());
  const std::string url = routes::dashboard_url(cluster, head);
  if (url.empty()) throw Failure("a private cluster has no dashboard\n  start one with `rt start --head`");
  const std::string sign_in_url = url + wire::read(await(control.makeSignInPathRequest().send()).getPath());
  if (as_json) {
    print_json(Json::object().set("url", url).set("sign_in_url", sign_in_url));
    return 0;
  }
  print(sign_in_url + "\n");
  print_to_stderr(
      fmt::format("This link signs one browser in, within {} minutes.\n", service::ticket_lifetime / 1min));
  if (cluster.getDashboardIsLocal() && !service::Endpoint::parse(head).is_loopback())
    advise_tunnel(url, head);
  return 0;
}

}  // namespace

void add_dashboard(Command rt) {
  const auto json = std::make_shared<bool>(false);
  rt.subcommand("dashboard", "Print a link that signs one browser in to the dashboard",
                "xdg-open \"$(rt dashboard)\"")
      .flag("--json", "Print a JSON object", *json)
      .run([json] { return print_link(*json); });
}

}  // namespace rt::cli
