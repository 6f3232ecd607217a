#include "wire/frames.hpp"

#include <doctest/doctest.h>

#include "service/sockets.hpp"
#include "wire/errors.hpp"

namespace rt::wire {
namespace {

using doctest::Contains;

/// A port that keeps the frames that it gets, and hangs up at one that says "end".
struct FramePort {
  FramePort() {
    serving = serve(io, identity, std::move(listening.socket), nullptr, [this](std::string_view frame) {
      heard.emplace_back(frame);
      return frame == "end" ? kj::Promise<void>(refusal("enough")) : kj::READY_NOW;
    });
  }

  /// Why the link ended.
  std::string send(Identity& as, const std::vector<std::string>& frames) {
    FrameSender sender(io, as, listening.endpoint.text(), default_connect_timeout);
    for (const std::string& frame : frames) sender.send(frame);
    return sender.when_lost()
        .then([] { return std::string(); }, [](kj::Exception&& error) { return message_of(error); })
        .wait(io.waitScope);
  }

  kj::AsyncIoContext io = kj::setupAsyncIo();
  Identity identity{random_token()};
  service::Listening listening = service::listen_on({"127.0.0.1", 0}, "--port");
  std::vector<std::string> heard;
  kj::Promise<void> serving = nullptr;
};

TEST_CASE_FIXTURE(FramePort, "frames of any size arrive whole and in order, and a refusal ends the link") {
  std::vector<std::string> frames;
  for (const size_t size : {1, 0, 8184, 16'383, 16'384, 131'072, 5'000'001, 7, 300'000}) {
    std::string& frame = frames.emplace_back(size, '\0');
    for (size_t i = 0; i < size; ++i) frame[i] = static_cast<char>((i + size) % 251);
  }
  frames.emplace_back("end");
  CHECK_FALSE(send(identity, frames).empty());
  CHECK((heard == frames));
}

TEST_CASE_FIXTURE(FramePort, "no frame is taken from a sender with another token") {
  Identity stranger(random_token());
  CHECK(send(stranger, {"hello"}).c_str() == Contains("wrong token"));
  CHECK(heard.empty());
}

}  // namespace
}  // namespace rt::wire
