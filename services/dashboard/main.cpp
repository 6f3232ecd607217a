// rt-dashboard: the cluster over HTTP. It keeps nothing that a restart would lose.
#include "http_server.hpp"
#include "ray/ray.hpp"
#include "routes/routes.hpp"
#include "service/launch.hpp"
#include "service/mailbox.hpp"
#include "wire/errors.hpp"
#include "wire/link.hpp"

namespace rt::dashboard {
namespace {

void serve(service::Launch& launch) {
  const service::Settings& settings = launch.settings();
  const wire::Token token = wire::read_token(launch.home().token_file());
  const std::string bearer = wire::http_token(token);
  if (try_read_file(launch.home().http_token_file()) != bearer + "\n") {
    replace_file(launch.home().http_token_file(), bearer + "\n", 0600, Durable::no);
  }
  kj::AsyncIoContext io = kj::setupAsyncIo();
  wire::Identity identity(token);
  routes::Routes routes(io, identity, settings.address);
  const auto certificate =
      settings.dashboard.key_file.empty() ? nullptr : std::make_unique<Certificate>(settings.dashboard);
  const Gate gate(token, settings, certificate.get());
  Site site(routes);
  add_own_routes(site, gate, launch.home());
  Packages packages(launch.home());
  add_job_routes(site, routes, packages);
  add_state_routes(site, routes);
  kj::Promise<void> serving = serve_http(io, launch.take_listener(), certificate.get(), gate, site);
  launch.report_ready();
  wire::await(service::when_readable(io.unixEventPort, launch.stop_fd()).exclusiveJoin(kj::mv(serving)),
              io.waitScope);
}

}  // namespace
}  // namespace rt::dashboard

int main(int argc, char** argv) { return rt::service::run_service(argc, argv, rt::dashboard::serve); }
