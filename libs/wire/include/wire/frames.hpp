/// One-way links that carry frames between raylets, on the same ports and with the same TLS as RPC. A call
/// costs three messages, and the node's own courier already acknowledges and repeats.
#pragma once

#include <deque>

#include "wire/link.hpp"

namespace rt::wire {

/// The dialling end. Destroying it closes the link.
class FrameSender {
 public:
  /// Frames may be sent at once, and wait for the link.
  FrameSender(kj::AsyncIoContext& io, Identity& identity, const std::string& address, Duration timeout);

  void send(std::string frame);
  /// Breaks with the reason, worded as by `connect`. Call it once, and drop the promise before this object.
  kj::Promise<void> when_lost() { return kj::mv(lost_); }

 private:
  kj::Promise<void> write_all();

  kj::Own<kj::AsyncIoStream> stream_;
  std::deque<std::string> unsent_;
  uint64_t size_ = 0;
  kj::ArrayPtr<const kj::byte> pieces_[2];
  kj::Own<kj::PromiseFulfiller<void>> more_;
  kj::Promise<void> lost_ = nullptr;
};

}  // namespace rt::wire
