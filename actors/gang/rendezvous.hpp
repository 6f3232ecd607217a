#pragma once

#include <thread>

#include "service/sockets.hpp"

namespace rt::gang {

/// The store through which Horovod's ranks find each other: HTTP's PUT, GET and DELETE of small values.
class Rendezvous {
 public:
  /// Takes a free port at that address.
  explicit Rendezvous(const std::string& address);
  ~Rendezvous();

  uint16_t port() const { return port_; }

 private:
  uint16_t port_ = 0;
  Pipe stop_;
  std::thread thread_;
};

}  // namespace rt::gang
