// rt-dashboard: the cluster over HTTP. It keeps no state, so when its link is lost it exits and is restarted.
#include "routes.hpp"
#include "service/launch.hpp"
#include "service/mailbox.hpp"
#include "service/report.hpp"
#include "wire/errors.hpp"
#include "wire/link.hpp"

namespace rt::dashboard {
namespace {

void serve(service::Launch& launch) {
  const wire::Token token = wire::read_token(launch.home().token_file());
  const std::string bearer = wire::http_token(token);
  if (try_read_file(launch.home().http_token_file()) != bearer + "\n") {
    replace_file(launch.home().http_token_file(), bearer + "\n", 0600, Durable::no);
  }
  kj::AsyncIoContext io = kj::setupAsyncIo();
  wire::Identity identity(token);
  const std::string& head = launch.settings().address;
  kj::Own<wire::Link> link =
      wire::await(wire::connect(io, identity, head, service::start_timeout), io.waitScope);

  Routes routes(link->peer().castAs<proto::Control>(), io.provider->getTimer(), head);
  kj::Promise<void> serving = serve_http(io, launch.take_listener(), bearer,
                                         [&](const Request& request) { return routes.handle(request); });
  kj::Promise<void> lost = link->when_lost().then(
      []() -> kj::Promise<void> { return wire::refusal("the control store went away"); });
  launch.report_ready();
  wire::await(service::when_readable(io.unixEventPort, launch.stop_fd())
                  .exclusiveJoin(kj::mv(serving))
                  .exclusiveJoin(kj::mv(lost)),
              io.waitScope);
}

}  // namespace
}  // namespace rt::dashboard

int main(int argc, char** argv) { return rt::service::run_service(argc, argv, rt::dashboard::serve); }
