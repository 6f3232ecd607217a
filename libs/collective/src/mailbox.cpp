#include "mailbox.hpp"

#include <fmt/core.h>
#include <gloo/types.h>

#include "interruption.hpp"

namespace rt::collective {
namespace {

constexpr size_t parcel_overhead_bytes = 1024;

/// Gloo's own algorithms use the low prefixes.
uint64_t label_slot() { return gloo::Slot::build(0x70, 0); }
uint64_t bytes_slot() { return gloo::Slot::build(0x71, 0); }

}  // namespace

Mailbox::~Mailbox() {
  abort();
  for (auto& [rank, outbox] : outboxes_) outbox.reaper.join();
}

void Mailbox::abort() {
  const std::lock_guard lock(mutex_);
  is_aborted_ = true;
  changed_.notify_all();
}

void Mailbox::flush(Duration patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [this] { return buffered_bytes_ == 0 || is_aborted_; });
}

void Mailbox::post(Parcel& parcel, ConstMemory bytes, int to) {
  parcel.sent_label = everyone_->createUnboundBuffer(&parcel.label, sizeof parcel.label);
  parcel.sent_label->send(to, label_slot());
  if (bytes.empty()) return;
  parcel.sent_bytes = everyone_->createUnboundBuffer(const_cast<std::byte*>(bytes.data()), bytes.size());
  parcel.sent_bytes->send(to, bytes_slot());
}

void Mailbox::reap(Outbox& outbox) {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return !outbox.parcels.empty() || is_aborted_; });
    if (is_aborted_) return;
    std::unique_ptr<Parcel> parcel = std::move(outbox.parcels.front());
    outbox.parcels.pop_front();
    const size_t charge = parcel->charge;
    lock.unlock();
    try {
      parcel->sent_label->waitSend();
      if (parcel->sent_bytes) parcel->sent_bytes->waitSend();
    } catch (const Interrupted&) {
      // The next call that needs this connection fails too, and finds out why.
    }
    parcel.reset();
    lock.lock();
    buffered_bytes_ -= charge;
    changed_.notify_all();
  }
}

void Mailbox::send(const Call& call) {
  const ConstMemory bytes = call.is_label_only ? Memory() : memory_of(call.input, call.type);
  auto parcel = std::make_unique<Parcel>(Parcel{.label = {call.input.count, int64_t(call.type)},
                                                .charge = bytes.size() + parcel_overhead_bytes});
  if (call.peer == rank_) {
    parcel->copy.assign(bytes.begin(), bytes.end());
    return to_self_.push_back(std::move(parcel));
  }
  std::unique_lock lock(mutex_);
  const bool has_room = buffered_bytes_ + bytes.size() <= most_buffered_bytes;
  lock.unlock();
  // Waiting for room instead would make this receiver wait for others.
  if (!has_room) {
    post(*parcel, bytes, call.peer);
    parcel->sent_label->waitSend();
    is_transferring_ = true;
    if (parcel->sent_bytes) parcel->sent_bytes->waitSend();
    is_transferring_ = false;
    return;
  }
  parcel->copy.assign(bytes.begin(), bytes.end());
  post(*parcel, parcel->copy, call.peer);
  lock.lock();
  buffered_bytes_ += parcel->charge;
  Outbox& outbox = outboxes_[call.peer];
  outbox.parcels.push_back(std::move(parcel));
  if (!outbox.reaper.joinable()) outbox.reaper = std::thread([this, &outbox] { reap(outbox); });
  changed_.notify_all();
}

void Mailbox::check_label(const Label& label, const Call& call) const {
  if (label.count == call.outputs[0].count && label.type == int64_t(call.type)) return;
  const bool is_known = label.type >= 0 && label.type <= int64_t(Type::float64);
  throw Failure(fmt::format("rank {} sent {} {}, and rank {} expects {} {}", call.peer, label.count,
                            is_known ? name_of(Type(label.type)) : "of an unknown type", rank_,
                            call.outputs[0].count, name_of(call.type)));
}

void Mailbox::receive(const Call& call) {
  const Memory bytes = call.is_label_only ? Memory() : memory_of(call.outputs[0], call.type);
  if (call.peer == rank_) {
    if (to_self_.empty())
      throw Failure(fmt::format("rank {} waits for itself, and has sent itself nothing", rank_));
    check_label(to_self_.front()->label, call);
    copy_to(bytes.data(), to_self_.front()->copy);
    return to_self_.pop_front();
  }
  const auto take = [&](void* data, size_t size, uint64_t slot) {
    const auto buffer = everyone_->createUnboundBuffer(data, size);
    buffer->recv(call.peer, slot);
    buffer->waitRecv();
  };
  Label label;
  take(&label, sizeof label, label_slot());
  check_label(label, call);
  is_transferring_ = true;
  if (!bytes.empty()) take(bytes.data(), bytes.size(), bytes_slot());
  is_transferring_ = false;
}

}  // namespace rt::collective
