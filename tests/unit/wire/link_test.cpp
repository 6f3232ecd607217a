#include "wire/link.hpp"

#include <doctest/doctest.h>
#include <kj/compat/tls.h>

#include "service/sockets.hpp"
#include "wire/control.capnp.h"
#include "wire/convert.hpp"
#include "wire/errors.hpp"

namespace rt::wire {
namespace {

using doctest::Contains;

struct FakeControl final : proto::Control::Server {
  explicit FakeControl(uint32_t speaks) : protocol(speaks) {}

  kj::Promise<void> hello(HelloContext context) override {
    introduce(context.getResults());
    context.getResults().setProtocol(protocol);
    return kj::READY_NOW;
  }
  kj::Promise<void> deleteJob(DeleteJobContext) override { throw Failure("job 7 is running\n  stop it"); }
  kj::Promise<void> finishJob(FinishJobContext) override { return kj::NEVER_DONE; }
  kj::Promise<void> addJob(AddJobContext context) override {
    context.getResults().setJob(context.getParams().getLibrary().size());
    return kj::READY_NOW;
  }

  uint32_t protocol;
};

/// A port on loopback, which answers once `start` is called.
struct Port {
  void start(uint32_t protocol = protocol_version) {
    serving = serve(io, identity, std::move(listening.socket), kj::heap<FakeControl>(protocol));
  }
  template <class T>
  T wait(kj::Promise<T> promise) {
    return await(kj::mv(promise), io.waitScope);
  }
  kj::Own<Link> dial(Identity& as, Duration timeout = default_connect_timeout) {
    return wait(connect(io, as, address, timeout));
  }
  kj::Own<kj::AsyncIoStream> dial_plain() {
    auto peer = wait(io.provider->getNetwork().parseAddress(address.c_str()));
    return wait(peer->connect());
  }
  /// Sends bytes that are no message, and returns when the server has hung up.
  void send_nonsense(kj::AsyncIoStream& stream) {
    const std::string nonsense(64, '\x7f');
    wait(stream.write(nonsense.data(), nonsense.size()));
    wait(stream.readAllBytes().ignoreResult().catch_([](kj::Exception&&) {}));
  }
  bool answers(Link& link) {
    return wait(link.peer().castAs<proto::Service>().helloRequest().send().then(
        [](auto&&) { return true; }, [](kj::Exception&&) { return false; }));
  }

  kj::AsyncIoContext io = kj::setupAsyncIo();
  Token token = random_token();
  Identity identity{token};
  service::Listening listening = service::listen_on({"127.0.0.1", 0}, "--port");
  std::string address = listening.endpoint.text();
  kj::Promise<void> serving = nullptr;
};

TEST_CASE_FIXTURE(Port, "two holders of the token get a link, with nothing else shared") {
  start();
  Identity own(token);
  CHECK(answers(*dial(own)));
}

TEST_CASE_FIXTURE(Port, "a wrong token is named as the cause, and the server carries on") {
  start();
  Identity stranger(random_token());
  CHECK_THROWS_WITH(dial(stranger), Contains("wrong token"));
  CHECK(answers(*dial(identity)));
}

TEST_CASE_FIXTURE(Port, "a closed port is refused, with its address") {
  listening.socket = {};
  CHECK_THROWS_WITH(dial(identity), Contains((address + ": the connection was refused").c_str()));
}

TEST_CASE_FIXTURE(Port, "a port that never answers times out") {
  CHECK_THROWS_WITH(dial(identity, 50ms), Contains("timed out after 50 ms"));
}

TEST_CASE_FIXTURE(Port, "another protocol is named as the cause") {
  start(protocol_version + 1);
  CHECK_THROWS_WITH(dial(identity), Contains("wrong version"));
}

TEST_CASE_FIXTURE(Port, "a malformed message closes its own link and no other") {
  start();
  kj::Own<Link> good = dial(identity);
  SUBCASE("in place of the handshake") { send_nonsense(*dial_plain()); }
  SUBCASE("after the handshake") { send_nonsense(*wait(identity.tls().wrapClient(dial_plain(), "rt"))); }
  CHECK(answers(*good));
  CHECK(answers(*dial(identity)));
}

TEST_CASE_FIXTURE(Port, "peers that connect and say nothing do not keep a holder of the token out") {
  start();
  std::vector<kj::Own<kj::AsyncIoStream>> silent(300);
  for (auto& stream : silent) stream = dial_plain();
  CHECK(answers(*dial(identity)));
  CHECK(wait(silent.front()->readAllBytes()).size() == 0);
}

TEST_CASE_FIXTURE(Port, "a server's Failure reaches the caller in the same words") {
  start();
  kj::Own<Link> link = dial(identity);
  CHECK_THROWS_WITH_AS(wait(link->peer().castAs<proto::Control>().deleteJobRequest().send().ignoreResult()),
                       "job 7 is running\n  stop it", Failure);
}

TEST_CASE_FIXTURE(Port, "when the server goes, a call in progress fails as a lost link") {
  start();
  kj::Own<Link> link = dial(identity);
  kj::Promise<void> call = link->peer().castAs<proto::Control>().finishJobRequest().send().ignoreResult();
  REQUIRE(answers(*link));
  serving = nullptr;
  CHECK_THROWS_AS(wait(kj::mv(call)), LinkLost);
  wait(link->when_lost());
}

TEST_CASE_FIXTURE(Port, "a message may be larger than Cap'n Proto's default limit") {
  constexpr uint32_t size = 70 << 20;
  start();
  kj::Own<Link> link = dial(identity);
  auto call = link->peer().castAs<proto::Control>().addJobRequest();
  call.initLibrary(size);
  CHECK(wait(call.send().then([](auto&& reply) { return reply.getJob(); })) == size);
}

}  // namespace
}  // namespace rt::wire
