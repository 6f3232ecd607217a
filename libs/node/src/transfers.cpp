/// Moves bodies between nodes, in chunks that the receiver asks for.
///
/// A body's owner sends each new fetcher to the one before it, which passes chunks on as they arrive. So in a
/// broadcast every node, the source too, sends the body about once.

#include <fmt/core.h>

#include "steps.hpp"

namespace rt::node {
namespace {

constexpr uint64_t chunks_in_flight = 8;
/// A smaller body is not worth a round trip to find a relay.
constexpr uint64_t relayed_from_chunks = 4;
constexpr Duration linger_time = 2s;

void request_chunks(State& state, Object& body) {
  Storage& storage = *body.storage();
  Storage::Transfer& transfer = *storage.transfer;
  const uint64_t end =
      std::min(storage.size, storage.filled_bytes + chunks_in_flight * state.config.chunk_bytes);
  while (transfer.requested_bytes < end) {
    const uint64_t size = std::min(state.config.chunk_bytes, storage.size - transfer.requested_bytes);
    post(state, transfer.source,
         letter::Fetch{{body.id, transfer.number, transfer.requested_bytes, size, *transfer.place}});
    transfer.requested_bytes += size;
  }
}

void end_transfer(State& state, Object& body, Fault failure) {
  body.storage()->transfer.reset();
  --state.store.transfers;
  if (!failure) state.store.lingering.emplace_back(state.now + linger_time, &hold(body));
  on_body_arrived(state, body, std::move(failure));
}

Object* receiving(State& state, ObjectId id, uint64_t transfer) {
  Object* body = find_object(state, id);
  const bool is_current = body != nullptr && body->storage() && body->storage()->transfer &&
                          body->storage()->transfer->number == transfer;
  return is_current ? body : nullptr;
}

void fetch_from(State& state, Object& body, Owner source, uint64_t place) {
  if (peer_of(state, source) == nullptr) {
    if (source != body.id.owner) return fetch_from(state, body, body.id.owner, 0);
    return end_transfer(state, body, {FaultKind::object_lost, "the node that had it has died"});
  }
  body.storage()->transfer = {++state.last_number, source, place, body.storage()->filled_bytes};
  if (body.storage()->is_resident()) return end_transfer(state, body, {});
  request_chunks(state, body);
  serve_parked(state, body);
}

/// False if the request must wait.
bool serve(State& state, Owner asker, const ChunkRequest& request, Object* body) {
  Storage* storage = body != nullptr ? body->storage() : nullptr;
  letter::Chunk chunk{request.id, request.transfer, request.offset};
  const std::string gone = fmt::format("node {} no longer has it", state.config.name);
  if (storage == nullptr || request.offset > storage->size || request.size > storage->size - request.offset) {
    chunk.fault = FaultKind::object_lost;
    chunk.data = gone;
  } else if (storage->offset && request.offset + request.size <= storage->filled_bytes) {
    chunk.data = as_text(state.config.memory->read(*storage->offset + request.offset, request.size));
    state.store.sent_bytes += request.size;
    // It counts as used.
    unpin(state, pin(state, *body));
  } else if ((storage->transfer && storage->transfer->place.value_or(0) < request.place) ||
             (storage->file != 0 && !storage->failure)) {
    return false;
  } else {
    chunk.fault = storage->failure ? storage->failure.kind : FaultKind::object_lost;
    chunk.data = storage->failure ? storage->failure.message : gone;
  }
  post(state, asker, chunk);
  return true;
}

}  // namespace

void start_transfer(State& state, Object& body) {
  ++state.store.transfers;
  if (state.owns(body.id))
    return end_transfer(state, body, {FaultKind::object_lost, "its spill file cannot be read"});
  if (body.storage()->size < relayed_from_chunks * state.config.chunk_bytes ||
      is_dead(state, body.id.owner)) {
    return fetch_from(state, body, body.id.owner, 0);
  }
  state.config.memory->expect(*body.storage()->offset, body.storage()->size);
  body.storage()->transfer = {++state.last_number, body.id.owner};
  post(state, body.id.owner, letter::Seek{body.id, state.last_number});
}

void serve_parked(State& state, Object& body) {
  std::erase_if(body.storage()->parked,
                [&](const auto& waiting) { return serve(state, waiting.first, waiting.second, &body); });
}

void on_source_lost(State& state, Object& body) { fetch_from(state, body, body.id.owner, 0); }

bool sweep_lingering(State& state) {
  auto& lingering = state.store.lingering;
  for (; !lingering.empty() && lingering.front().first <= state.now; lingering.pop_front())
    release(state, *lingering.front().second);
  return !lingering.empty();
}

void on_letter(State& state, Peer& from, const letter::Seek& seek) {
  letter::Source answer{seek.id, seek.transfer, state.config.owner, 0};
  if (Object* body = find_object(state, seek.id); body != nullptr && body->storage()) {
    Storage& storage = *body->storage();
    const Owner before = std::exchange(storage.last_fetcher, from.owner);
    if (storage.fetchers > 0 && before != from.owner && !is_dead(state, before)) answer.source = before;
    answer.place = ++storage.fetchers;
  }
  post(state, from, answer);
}

void on_letter(State& state, Peer&, const letter::Source& source) {
  if (Object* body = receiving(state, source.id, source.transfer))
    fetch_from(state, *body, source.source, source.place);
}

void on_letter(State& state, Peer& from, const letter::Fetch& fetch) {
  Object* body = find_object(state, fetch.request.id);
  // Chunks must go out in the order in which they were asked for.
  const bool is_behind = body != nullptr && body->storage() &&
                         std::ranges::any_of(body->storage()->parked,
                                             [&](const auto& each) { return each.first == from.owner; });
  if (!is_behind && serve(state, from.owner, fetch.request, body)) return;
  body->storage()->parked.emplace_back(from.owner, fetch.request);
  if (body->storage()->file != 0) bring_in(state, *body);
}

void on_letter(State& state, Peer& from, const letter::Chunk& chunk) {
  Object* body = receiving(state, chunk.id, chunk.transfer);
  if (body == nullptr || !body->storage()->transfer->place) return;
  Storage& storage = *body->storage();
  if (chunk.fault != FaultKind::none) {
    return from.owner == body->id.owner ? end_transfer(state, *body, {chunk.fault, std::string(chunk.data)})
                                        : on_source_lost(state, *body);
  }
  if (chunk.offset != storage.filled_bytes || chunk.data.size() > storage.size - storage.filled_bytes) return;
  if (!state.config.memory->write(*storage.offset + chunk.offset, as_bytes(chunk.data))) {
    return end_transfer(
        state, *body,
        {FaultKind::out_of_memory, fmt::format("node {} has no memory left", state.config.name)});
  }
  storage.filled_bytes += chunk.data.size();
  state.store.last_chunk_at = state.now;
  if (storage.is_resident()) return end_transfer(state, *body, {});
  request_chunks(state, *body);
  serve_parked(state, *body);
}

}  // namespace rt::node
