#include "link.hpp"

namespace rt::raylet {

Link::Link(ProcessPtr started)
    : process(std::move(started)),
      reader(process->channel().to_raylet),
      writer_(process->channel().to_worker) {}

void Link::write(Bytes message) {
  if (backlog_.empty()) message = writer_.write(message);
  if (!message.empty()) backlog_.emplace_back(message.begin(), message.end());
}

void Link::write_backlog() {
  // Set first, so that a worker which makes room after the attempt below is sure to say so.
  process->channel().raylet_has_backlog.store(1);
  for (; !backlog_.empty(); backlog_.pop_front(), written_bytes_ = 0) {
    const Bytes rest = writer_.write(Bytes(backlog_.front()).subspan(written_bytes_));
    written_bytes_ = backlog_.front().size() - rest.size();
    if (!rest.empty()) return;
  }
  process->channel().raylet_has_backlog.store(0);
}

void Link::flush() {
  if (!backlog_.empty()) write_backlog();
  writer_.publish();
  process->channel().wake_worker();
}

}  // namespace rt::raylet
