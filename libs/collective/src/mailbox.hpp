/// Send and receive. A message is a label, which says what follows, and then its bytes.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <thread>

#include "base/time.hpp"
#include "blocks.hpp"
#include "mesh.hpp"

namespace rt::collective {

class Mailbox {
 public:
  /// `everyone` is null for a group of one.
  Mailbox(std::shared_ptr<gloo::Context> everyone, int rank) : everyone_(std::move(everyone)), rank_(rank) {}
  /// The mesh must have been aborted.
  ~Mailbox();

  void send(const Call& call);
  void receive(const Call& call);

  /// From any thread, these three. Whether the call in progress has met its other end.
  bool is_transferring() const { return is_transferring_; }
  /// Waits until all that was sent has been taken.
  void flush(Duration patience);
  void abort();

 private:
  struct Label {
    uint64_t count = 0;
    int64_t type = 0;
  };
  struct Parcel {
    Label label;
    std::vector<std::byte> copy;
    size_t charge = 0;
    std::unique_ptr<gloo::transport::UnboundBuffer> sent_label;
    std::unique_ptr<gloo::transport::UnboundBuffer> sent_bytes;
  };
  /// Gloo cannot be asked whether a send has finished, so each has a thread that waits for them.
  struct Outbox {
    std::deque<std::unique_ptr<Parcel>> parcels;
    std::thread reaper;
  };

  void post(Parcel& parcel, ConstMemory bytes, int to);
  void reap(Outbox& outbox);
  void check_label(const Label& label, const Call& call) const;

  std::shared_ptr<gloo::Context> everyone_;
  int rank_;
  std::deque<std::unique_ptr<Parcel>> to_self_;
  std::atomic<bool> is_transferring_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<int, Outbox> outboxes_;
  size_t buffered_bytes_ = 0;
  bool is_aborted_ = false;
};

}  // namespace rt::collective
