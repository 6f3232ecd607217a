#include "encoding.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace rt::client {
namespace {

/// The board's figure lags by what is still in the rings, so puts ask first well before it reaches zero.
constexpr int64_t put_margin_bytes = 2 * limits::mib;
constexpr int64_t overdraft_bytes = 16 * limits::mib;

bool must_ask_for_room(Encoded::Role role, size_t size, const ipc::Board& board) {
  if (size > limits::inline_value_bytes) return true;
  if (role == Encoded::Role::result) return false;
  return board.store_free_bytes() < (role == Encoded::Role::put ? put_margin_bytes : -overdraft_bytes);
}

}  // namespace

Encoded::Encoded(Session& session, rt_source source, Role role) : session_(session) {
  run(source, local_, sizeof local_);
  const size_t needed = size;
  if (contained_.size() > limits::refs_in_a_value) {
    throw Failure(fmt::format("a value holds {} refs, and the limit is {}", contained_.size(),
                              limits::refs_in_a_value));
  }
  const bool in_arena = must_ask_for_room(role, needed, session.connection.board());
  if (!in_arena && needed <= sizeof local_) return;
  try {
    if (!in_arena) heap_.resize(needed);
    run(source, in_arena ? allocate(needed) : heap_.data(), needed);
    if (size != needed)
      throw Failure("a value changed while rt wrote it, or its Codec writes differently each time");
  } catch (...) {
    abandon();
    throw;
  }
}

Encoded::~Encoded() { abandon(); }

void Encoded::run(rt_source source, std::byte* target, size_t room) {
  static_cast<rt_sink&>(*this) = {reinterpret_cast<unsigned char*>(target), room, 0};
  contained_.clear();
  dependencies_.clear();
  if (source.write(source.context, this) != RT_OK) throw Failure("a value could not be written");
}

std::byte* Encoded::allocate(size_t bytes) {
  Lock lock = session_.lock();
  block_ = {session_.ask(lock, ipc::Allocate{.size = bytes}).number, bytes};
  lock.unlock();
  std::byte* memory = session_.connection.arena().prepare_to_write(block_->offset, bytes);
  if (memory == nullptr) {
    throw Refusal(FaultKind::out_of_memory, fmt::format("node {} has no memory left for a value of {}",
                                                        session_.assignment.node_name, format_bytes(bytes)));
  }
  return memory;
}

void Encoded::abandon() {
  if (!block_) return;
  const Lock lock = session_.lock();
  session_.connection.send(ipc::Abandon{std::exchange(block_, std::nullopt)->offset});
}

ipc::Value Encoded::take_value() {
  if (block_) return {.block = std::exchange(block_, std::nullopt)};
  return {.data = {reinterpret_cast<const std::byte*>(data), size}};
}

ipc::Arguments Encoded::take_arguments(Lock& lock) {
  if (!block_) return {take_value().data, dependencies_, contained_};
  const ObjectId id = session_.mint(lock);
  held_.emplace_back(session_.refs.add(id));
  session_.connection.write(ipc::Put{id, take_value(), contained_});
  dependencies_.push_back(id);
  return {.dependencies = dependencies_, .stored_bytes = std::max<uint64_t>(size, 1)};
}

void Encoded::contain(rt_ref* ref) {
  rt_ref_retain(ref);
  held_.emplace_back(ref);
  contained_.push_back(ref->id);
}

void Encoded::depend(const rt_ref* ref) { dependencies_.push_back(ref->id); }

}  // namespace rt::client

void rt_sink_contain(rt_sink* sink, rt_ref* ref) { rt::client::Encoded::of(sink).contain(ref); }
void rt_sink_depend(rt_sink* sink, rt_ref* ref) { rt::client::Encoded::of(sink).depend(ref); }
