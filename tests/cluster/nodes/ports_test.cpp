#include <arpa/inet.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <unistd.h>

#include <array>
#include <set>

#include "base/text.hpp"
#include "fixtures.hpp"
#include "service/sockets.hpp"
#include "wire/link.hpp"

namespace rt::test {
namespace {

/// As the kernel lists them, so that a port which rt never mentions is tried too.
std::set<uint16_t> listening_ports(const Sandbox& box) {
  std::set<std::string> sockets;
  for (const ProcessEntry& process : box.processes()) {
    std::error_code gone;
    for (const auto& fd :
         std::filesystem::directory_iterator("/proc/" + std::to_string(process.pid) + "/fd", gone))
      sockets.insert(std::filesystem::read_symlink(fd, gone));
  }
  constexpr size_t local_address = 1, state = 3, inode = 9;
  std::set<uint16_t> ports;
  for (const std::string& line :
       split(read_file("/proc/net/tcp") + try_read_file("/proc/net/tcp6").value_or(""), '\n')) {
    Words fields = split(line, ' ');
    std::erase(fields, "");
    if (fields.size() > inode && fields[state] == "0A" && sockets.contains("socket:[" + fields[inode] + "]"))
      ports.insert(std::stoi(split(fields[local_address], ':')[1], nullptr, 16));
  }
  return ports;
}

Fd dial(uint16_t port) {
  Fd socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const timeval limit{.tv_sec = static_cast<time_t>(seconds(patience))};
  ::setsockopt(socket.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  REQUIRE(::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
  return socket;
}

std::string plain_answer(uint16_t port, const std::string& header) {
  const Fd socket = dial(port);
  write_all(socket.get(), "GET /api/jobs HTTP/1.1\r\nHost: 127.0.0.1\r\n" + header + "\r\n");
  std::array<char, 4096> bytes{};
  return {bytes.data(),
          static_cast<size_t>(std::max<ssize_t>(0, ::read(socket.get(), bytes.data(), bytes.size())))};
}

/// Why a TLS client that accepts any server got nothing. It shows no certificate, or one of a key of its own.
std::string tls_refusal(uint16_t port, bool has_key) {
  const std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context(::SSL_CTX_new(::TLS_client_method()),
                                                             ::SSL_CTX_free);
  const std::unique_ptr<SSL, void (*)(SSL*)> tls(::SSL_new(context.get()), ::SSL_free);
  if (has_key) {
    const std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)> key(::EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"),
                                                             ::EVP_PKEY_free);
    const std::unique_ptr<X509, void (*)(X509*)> certificate(::X509_new(), ::X509_free);
    ::X509_gmtime_adj(::X509_getm_notBefore(certificate.get()), -60);
    ::X509_gmtime_adj(::X509_getm_notAfter(certificate.get()), 3600);
    ::X509_set_pubkey(certificate.get(), key.get());
    ::X509_sign(certificate.get(), key.get(), nullptr);
    REQUIRE(::SSL_use_cert_and_key(tls.get(), certificate.get(), key.get(), nullptr, 1) == 1);
  }
  const Fd socket = dial(port);
  ::SSL_set_fd(tls.get(), socket.get());
  ::ERR_clear_error();
  if (char byte = 0; ::SSL_connect(tls.get()) == 1 && ::SSL_read(tls.get(), &byte, 1) > 0)
    return "it was served";
  const char* reason = ::ERR_reason_error_string(::ERR_get_error());
  return reason != nullptr ? reason : "it was not turned away";
}

TEST_CASE_FIXTURE(Cluster, "with no token or a wrong one, every port of a head and a node serves nothing") {
  std::signal(SIGPIPE, SIG_IGN);
  const Node a = add("a");
  const std::set<uint16_t> ports = listening_ports(*this);
  const std::set<uint16_t> links{service::Endpoint::parse(head.address()).port, head.raylet_port(),
                                 a.raylet_port()};
  CHECK(ports.size() == links.size() + 1);
  for (const uint16_t port : ports) {
    CAPTURE(port);
    for (const std::string& header :
         {std::string(), "Authorization: Bearer " + std::string(64, 'a') + "\r\n"}) {
      const std::string answer = plain_answer(port, header);
      constexpr char tls_alert = 21;
      CHECK_MESSAGE(
          (links.contains(port)
               ? answer.empty() || answer[0] == tls_alert
               : answer.starts_with(std::string_view(header).empty() ? "HTTP/1.1 401" : "HTTP/1.1 403")),
          answer);
    }
    if (!links.contains(port)) continue;
    CHECK(tls_refusal(port, false) == "tlsv13 alert certificate required");
    CHECK(tls_refusal(port, true) == "tlsv1 alert unknown ca");
  }
  check_success(head.rt(chore({"shell", "a", "true"})));
}

struct FutureHead final : proto::Service::Server {
  kj::Promise<void> hello(HelloContext context) override {
    context.getResults().setProtocol(wire::protocol_version + 1);
    context.getResults().setVersion("99.0");
    return kj::READY_NOW;
  }
};

TEST_CASE_FIXTURE(Sandbox, "a join with a head of another version names both") {
  kj::AsyncIoContext io = kj::setupAsyncIo();
  wire::Identity identity(wire::ensure_token(path("token")));
  service::Listening port = service::listen_on({"127.0.0.1", 0}, "");
  const kj::Promise<void> serving = wire::serve(io, identity, std::move(port.socket), kj::heap<FutureHead>());
  Process join = rt_in_background({"start", "--address", port.endpoint.text(), "--token-file", "token"});
  REQUIRE(wait_until([&] { return io.waitScope.poll(), !join.running(); }));
  check_failure(join.wait(), {port.endpoint.text(), "wrong version", "99.0"});
}

}  // namespace
}  // namespace rt::test
