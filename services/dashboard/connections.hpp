/// The dashboard's open connections, kept so that strangers who hold theirs cannot shut anybody out.
#pragma once

#include <kj/async-io.h>

#include <functional>
#include <list>

#include "base/files.hpp"

namespace rt::dashboard {

class Connections final : kj::TaskSet::ErrorHandler {
 public:
  /// Past this, the oldest that is not trusted makes way.
  static constexpr size_t max_open = 512;

  /// `is_trusted` is for it to set, once the client has shown a credential.
  using Serve = std::function<kj::Promise<void>(kj::Own<kj::AsyncIoStream>, bool& is_trusted)>;

  Connections(kj::AsyncIoContext& io, Fd listener, Serve serve);
  kj::Promise<void> accept_forever();

 private:
  struct Connection {
    kj::Canceler canceler;
    bool is_trusted = false;
  };

  kj::Promise<void> admit(kj::Own<kj::AsyncIoStream> stream);
  bool make_room();
  /// A client that hangs up or talks nonsense concerns only its own connection.
  void taskFailed(kj::Exception&&) override {}

  kj::Timer& timer_;
  kj::Own<kj::ConnectionReceiver> port_;
  Serve serve_;
  std::list<Connection> open_;
  kj::TaskSet tasks_{*this};
};

}  // namespace rt::dashboard
