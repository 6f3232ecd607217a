// Where the dashboard can be reached. 192.0.2.1 is this host's address in the namespace of offline.cpp.
#include <fmt/core.h>

#include "client.hpp"

namespace rt::test {
namespace {

constexpr int cannot_connect = 7;

Result curl(const std::string& url, const Words& flags = {}) {
  return run(joined({"curl", "--silent", "--show-error", "--noproxy", "*", "--include", url}, flags));
}

std::string health_at_own_address(const Dashboard& dashboard) {
  return fmt::format("http://192.0.2.1:{}/api/healthz", dashboard.port);
}

/// Gives the flags that use it.
Words make_certificate(const TemporaryFolder& folder) {
  const Words command{"openssl",
                      "req",
                      "-x509",
                      "-newkey",
                      "ec",
                      "-pkeyopt",
                      "ec_paramgen_curve:prime256v1",
                      "-nodes",
                      "-subj",
                      "/CN=rt",
                      "-addext",
                      "subjectAltName=DNS:rt.test,IP:127.0.0.1",
                      "-out",
                      folder.path("cert.pem"),
                      "-keyout",
                      folder.path("key.pem")};
  expect_success(command, run(command));
  return {"--dashboard-cert", folder.path("cert.pem"), "--dashboard-key", folder.path("key.pem")};
}

TEST_CASE("`--listen` alone leaves the dashboard on loopback, and `rt dashboard` says how to get there") {
  const Dashboard dashboard({"--listen", "192.0.2.1"});
  CHECK(curl(health_at_own_address(dashboard)).status == cannot_connect);
  const Result link = dashboard.rt({"dashboard"});
  CHECK(link.out.starts_with(fmt::format("http://127.0.0.1:{}/sign-in/", dashboard.port)));
  CHECK(contains(link.err, "ssh -N -L"));
}

TEST_CASE("with `--dashboard-insecure` it listens where the head does, for this host's own names") {
  const Dashboard dashboard({"--listen", "all", "--dashboard-insecure"});
  CHECK(curl(health_at_own_address(dashboard)).out.starts_with("HTTP/1.1 200"));
  CHECK(curl(health_at_own_address(dashboard), {"-H", "Host: other.test"}).out.starts_with("HTTP/1.1 403"));
  const std::string head = dashboard.json({"status"})["address"].text();
  const Result remote =
      dashboard.rt({"dashboard"}, {{"RT_ADDRESS", "192.0.2.1" + head.substr(head.rfind(':'))}});
  CHECK(remote.out.starts_with(fmt::format("http://192.0.2.1:{}/sign-in/", dashboard.port)));
}

TEST_CASE("with a certificate it speaks only HTTPS, and answers to the certificate's names") {
  const TemporaryFolder folder;
  const Dashboard dashboard(joined({"--listen", "all"}, make_certificate(folder)));
  const Words trust{"--cacert", folder.path("cert.pem"), "--resolve",
                    fmt::format("rt.test:{}:192.0.2.1", dashboard.port)};
  CHECK(curl(fmt::format("https://rt.test:{}/api/healthz", dashboard.port), trust)
            .out.starts_with("HTTP/1.1 200"));
  CHECK(contains(curl(dashboard.json({"dashboard"})["sign_in_url"].text(), trust).out, "; Secure\r\n"));
  CHECK(curl(health_at_own_address(dashboard)).status != 0);

  const Sandbox mixed;
  Words flags = make_certificate(mixed);
  flags.back() = folder.path("key.pem");
  check_error(mixed.rt(joined({"start", "--head", "--port", "0"}, flags)), "is not the key of");
}

}  // namespace
}  // namespace rt::test
