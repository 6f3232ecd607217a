#include "connection.hpp"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

namespace rt::client {

Connection::Connection()
    : channel_(ipc::channel_fd, ipc::Mapping::Access::write),
      board_(ipc::board_fd, ipc::Mapping::Access::write),
      arena_(ipc::arena_fd),
      writer_(channel().to_raylet),
      reader_(channel().to_worker) {}

void Connection::hide_descriptors() {
  // Out of the way of code that takes the low numbers for its own.
  constexpr int first_high_descriptor = 100;
  doorbell_ = Fd::checked(::fcntl(ipc::doorbell_fd, F_DUPFD_CLOEXEC, first_high_descriptor),
                          "cannot keep a descriptor")
                  .release();
  for (const int fd : {ipc::channel_fd, ipc::board_fd, ipc::arena_fd, ipc::doorbell_fd}) ::close(fd);
}

void Connection::write_bytes(Bytes message) {
  constexpr int yields_before_sleeping = 1000;
  for (int tries = 0; !(message = writer_.write(message)).empty(); ++tries) {
    flush();
    static_cast<void>(tries < yields_before_sleeping ? ::sched_yield() : ::usleep(200));
  }
}

void Connection::finish_reading() {
  reader_.release();
  if (channel().raylet_has_backlog.load() != 0) board().ring(channel().slot, doorbell_);
}

}  // namespace rt::client
