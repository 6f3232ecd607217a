// The control store as a raylet calls it, for what no real raylet can be made to do.
#include <arpa/inet.h>

#include "fixtures.hpp"
#include "wire/control.capnp.h"
#include "wire/convert.hpp"
#include "wire/errors.hpp"
#include "wire/link.hpp"

namespace rt::test {
namespace {

using doctest::Contains;

struct Caller : Head {
  void register_at(const std::string& address) {
    auto call = control.registerNodeRequest();
    auto info = call.initInfo();
    info.setKey("key");
    info.setName("hidden");
    info.setAddress(wire::text(address));
    wire::await(call.send().ignoreResult(), io.waitScope);
  }

  kj::AsyncIoContext io = kj::setupAsyncIo();
  wire::Identity identity{wire::read_token(home() + "/token")};
  kj::Own<wire::Link> link =
      wire::await(wire::connect(io, identity, json({"status"})["address"].text()), io.waitScope);
  proto::Control::Client control = link->peer().castAs<proto::Control>();
};

TEST_CASE_FIXTURE(Caller,
                  "a node that the head cannot dial back is refused, with the address and the cause") {
  // The port is this test's own, and nothing listens on it.
  const Fd socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in bound{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof bound;
  REQUIRE(::bind(socket.get(), reinterpret_cast<sockaddr*>(&bound), size) == 0);
  REQUIRE(::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&bound), &size) == 0);
  const std::string address = "127.0.0.1:" + std::to_string(ntohs(bound.sin_port));
  const std::string expected =
      "dials back it cannot reach the node hidden at " + address + ": the connection was refused";
  CHECK_THROWS_WITH(register_at(address), Contains(expected.c_str()));
  CHECK(json({"list", "nodes"}).items().size() == 1);
}

TEST_CASE_FIXTURE(Caller, "a malformed question is refused, and the control store carries on") {
  auto call = control.askRequest();
  call.setQuestion(wire::data("\xff nonsense"));
  CHECK_THROWS_WITH(wire::await(call.send().ignoreResult(), io.waitScope), Contains("malformed"));
  CHECK(json({"status"})["epoch"].integer() == 1);
}

}  // namespace
}  // namespace rt::test
