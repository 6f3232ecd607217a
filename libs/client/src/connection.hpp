#pragma once

#include <optional>

#include "ipc/arena.hpp"
#include "ipc/board.hpp"
#include "ipc/channel.hpp"
#include "ipc/codec.hpp"
#include "ipc/shared_memory.hpp"

namespace rt::client {

/// This process's end of the rings. It has no lock of its own.
class Connection {
 public:
  Connection();

  /// Closes what the raylet passed down, so that programs which the job runs inherit none of it.
  void hide_descriptors();

  /// The raylet sees the message after the next `flush`. A full ring only delays it: the raylet never waits.
  template <class Message>
  void write(const Message& message) {
    encoder_.clear();
    write_bytes(encoder_.add(message));
  }
  void flush() {
    writer_.publish();
    board().ring(channel().slot, doorbell_);
  }
  template <class Message>
  void send(const Message& message) {
    write(message);
    flush();
  }

  std::optional<Bytes> read() { return reader_.read(); }
  /// Gives back the room of what was read.
  void finish_reading();
  /// Safe beside `write` on another thread, though not beside `read`.
  void sleep_until_message(Instant deadline, const std::atomic<bool>& interrupted = false) {
    channel().sleep_until_message(reader_, deadline, interrupted);
  }

  ipc::Channel& channel() const { return channel_.as<ipc::Channel>(); }
  ipc::Board& board() const { return board_.as<ipc::Board>(); }
  ipc::Arena& arena() { return arena_; }

 private:
  void write_bytes(Bytes message);

  ipc::Mapping channel_;
  ipc::Mapping board_;
  ipc::Arena arena_;
  int doorbell_ = ipc::doorbell_fd;
  ipc::RingWriter writer_;
  ipc::RingReader reader_;
  ipc::Encoder encoder_;
};

}  // namespace rt::client
