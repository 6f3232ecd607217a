/// The arena's room: who gets a block, and what goes to disk or is dropped to make one.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "steps.hpp"

namespace rt::node {
namespace {

/// Long enough for releases that are on their way. It runs only while nothing is happening that could make
/// room.
constexpr Duration wait_for_room = 2s;
constexpr Duration disk_retry_delay = 1s;

void set_evictable(State& state, Storage& storage, bool is_evictable) {
  if (std::exchange(storage.is_evictable, is_evictable) == is_evictable) return;
  is_evictable ? state.store.evictable.push_back(&storage) : state.store.evictable.remove(&storage);
}

uint64_t cost_of(uint64_t size) { return Allocator::footprint(size) + limits::object_overhead_bytes; }

std::optional<uint64_t> try_allocate(State& state, uint64_t size) {
  if (store_free_bytes(state) < static_cast<int64_t>(cost_of(size))) return std::nullopt;
  return state.store.arena.allocate(size);
}

void grant_room(State& state, const RoomRequest& request, uint64_t offset) {
  if (request.body == nullptr) {
    find_worker(state, request.worker)->unsealed_blocks[offset] = request.size;
    state.out.send(request.worker, ipc::Answer{.request = request.request, .number = offset});
    return;
  }
  Storage& storage = *request.body->storage();
  storage.awaits_room = false;
  storage.offset = offset;
  storage.filled_bytes = 0;
  state.store.has_news_for_loads = true;
  // The request's pin passes to the disk work or the transfer.
  if (storage.file == 0) return start_transfer(state, *request.body);
  state.store.disk_work[storage.file] = {request.body, false};
  state.out.effects.emplace_back(Restore{storage.file, storage.block()});
}

void refuse_room(State& state, const RoomRequest& request) {
  const uint64_t capacity = state.config.store_bytes;
  const bool is_disk =
      !state.store.disk_error.empty() && !state.store.evictable.empty() && request.size <= capacity;
  const Fault fault{
      is_disk ? FaultKind::out_of_disk : FaultKind::out_of_memory,
      fmt::format("the object store of node {} has no room for a value of {}: {} of {} is in use{}\n"
                  "  drop refs and views that are no longer needed, or {}",
                  state.config.name, format_bytes(request.size),
                  format_bytes(capacity - store_free_bytes(state)), format_bytes(capacity),
                  is_disk ? ", and spilling failed: " + state.store.disk_error : "",
                  is_disk ? "free some disk, or set --spill-dir" : "raise --object-store-memory")};
  if (request.body == nullptr)
    return static_cast<void>(
        state.out.send(request.worker, ipc::Answer{request.request, fault.kind, fault.message}));
  request.body->storage()->awaits_room = false;
  on_body_arrived(state, *request.body, fault);
}

/// Drops blocks that can be had again until `size` fits, or else starts to spill as many as that will take.
std::optional<uint64_t> evict_for(State& state, uint64_t size) {
  Store& store = state.store;
  std::optional<uint64_t> offset = try_allocate(state, size);
  for (Storage* next = store.evictable.front(); next != nullptr && !offset;) {
    Storage& storage = *std::exchange(next, next->by_age.next);
    if (storage.file != 0 || !state.owns(storage.object->id)) {
      free_block(state, storage);
      offset = try_allocate(state, size);
    } else if (state.config.may_spill && state.now >= store.retry_disk_at) {
      // If the bytes suffice and there is still no gap, one more goes.
      const bool suffices = store_free_bytes(state) + static_cast<int64_t>(store.spilling_bytes) >=
                            static_cast<int64_t>(cost_of(size));
      if (suffices && store.spilling_bytes > 0) break;
      store.spilling_bytes += Allocator::footprint(storage.size);
      store.disk_work[++state.last_number] = {&pin(state, *storage.object), true};
      state.out.effects.emplace_back(Spill{state.last_number, storage.block()});
    }
  }
  return offset;
}

/// Whether something is under way that will end, and may free or unpin a block when it does.
bool may_yet_have_room(const State& state) {
  const Store& store = state.store;
  if (!store.disk_work.empty()) return true;
  // A peer that waits for room here may be the very source that a stalled transfer waits for.
  const auto keeps_peer_waiting = [](const RoomRequest& request) {
    return request.body != nullptr && !request.body->storage()->parked.empty();
  };
  if (store.transfers > 0 && (state.now < store.last_chunk_at + wait_for_room ||
                              std::ranges::none_of(store.room_requests, keeps_peer_waiting)))
    return true;
  return std::ranges::any_of(state.busy, [&](const Worker* worker) {
    const auto is_its = [&](const RoomRequest& request) { return request.worker == worker->id; };
    return !worker->blocked && !worker->sent.empty() && worker->sent.front()->rare->pinned.size() > 0 &&
           std::ranges::none_of(state.store.room_requests, is_its);
  });
}

void request_room(State& state, RoomRequest request) {
  if (cost_of(request.size) > state.config.store_bytes || request.size > state.config.store_bytes)
    return refuse_room(state, request);
  if (const std::optional<uint64_t> offset = try_allocate(state, request.size))
    return grant_room(state, request, *offset);
  request.deadline = state.now + wait_for_room;
  state.store.room_requests.push_back(request);
}

}  // namespace

int64_t store_free_bytes(const State& state) {
  return static_cast<int64_t>(state.config.store_bytes - state.store.arena.used_bytes() -
                              state.store.inline_bytes);
}

Storage& give_storage(Object& object, uint64_t size) {
  if (!object.storage())
    object.rare.edit().storage = std::make_unique<Storage>(Storage{.object = &object, .size = size});
  return *object.storage();
}

void free_block(State& state, Storage& storage) {
  set_evictable(state, storage, false);
  if (storage.offset) state.store.arena.free(*std::exchange(storage.offset, std::nullopt), storage.size);
}

void free_storage(State& state, Storage& storage) {
  free_block(state, storage);
  if (storage.file == 0) return;
  state.out.effects.emplace_back(DeleteSpill{std::exchange(storage.file, 0)});
  state.store.spilled_bytes -= storage.size;
  --state.store.spill_files;
}

Object& pin(State& state, Object& body) {
  ++body.storage()->pins;
  set_evictable(state, *body.storage(), false);
  return hold(body);
}

void unpin(State& state, Object& body) {
  if (--body.storage()->pins == 0 && body.storage()->is_resident())
    set_evictable(state, *body.storage(), true);
  release(state, body);
}

void bring_in(State& state, Object& body) {
  Storage& storage = *body.storage();
  if (storage.offset || std::exchange(storage.awaits_room, true)) return;
  request_room(state, {.body = &pin(state, body), .size = storage.size});
}

void on_body_arrived(State& state, Object& body, Fault failure) {
  Storage& storage = *body.storage();
  if (failure) {
    free_block(state, storage);
    storage.is_gone |= failure.kind == FaultKind::object_lost;
    storage.failure = std::move(failure);
    state.store.failed_bodies.push_back(&hold(body));
  }
  state.store.has_news_for_loads = true;
  serve_parked(state, body);
  unpin(state, body);
}

void on_allocate(State& state, Worker& worker, const ipc::Allocate& request) {
  // What the worker released just before may be what makes room.
  propagate(state);
  request_room(state, {.worker = worker.id, .request = request.request, .size = request.size});
}

void on_abandon(State& state, Worker& worker, uint64_t offset) {
  const auto block = worker.unsealed_blocks.extract(offset);
  if (block.empty()) throw Failure("it gave back a block that it was not given");
  state.store.arena.free(offset, block.mapped());
}

void make_room(State& state) {
  std::list<RoomRequest>& requests = state.store.room_requests;
  // Only the oldest request evicts, and the others take what it leaves.
  bool is_oldest = true;
  for (auto next = requests.begin(); next != requests.end();) {
    const auto entry = next++;
    if (entry->body == nullptr && find_worker(state, entry->worker) == nullptr) {
      requests.erase(entry);
      continue;
    }
    const std::optional<uint64_t> offset = is_oldest ? evict_for(state, entry->size) : std::nullopt;
    if (!offset && (!is_oldest || may_yet_have_room(state))) entry->deadline = state.now + wait_for_room;
    const bool has_no_hope = is_oldest && std::exchange(state.store.has_failed_spill, false);
    if (!offset && !has_no_hope && state.now < entry->deadline) {
      is_oldest = false;
      continue;
    }
    const RoomRequest request = *entry;
    requests.erase(entry);
    offset ? grant_room(state, request, *offset) : refuse_room(state, request);
  }
}

void on_disk_done(State& state, uint64_t file, const std::string& error) {
  Store& store = state.store;
  const auto work = store.disk_work.extract(file);
  if (work.empty()) return;
  Object& body = *work.mapped().body;
  Storage& storage = *body.storage();
  if (!work.mapped().is_spill) {
    storage.filled_bytes = error.empty() ? storage.size : 0;
    if (error.empty()) return on_body_arrived(state, body);
    free_storage(state, storage);
    return on_body_arrived(state, body, {FaultKind::object_lost, "its spill file cannot be read: " + error});
  }
  store.spilling_bytes -= Allocator::footprint(storage.size);
  store.disk_error = error;
  if (error.empty()) {
    storage.file = file;
    store.spilled_bytes += storage.size;
    ++store.spill_files;
    if (storage.pins == 1) free_block(state, storage);
  } else {
    state.out.effects.emplace_back(DeleteSpill{file});
    store.retry_disk_at = state.now + disk_retry_delay;
    // Trying the disk again must not keep a request waiting for ever.
    if (store.spilling_bytes == 0 && !store.room_requests.empty()) store.has_failed_spill = true;
  }
  unpin(state, body);
}

}  // namespace rt::node
