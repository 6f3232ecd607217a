/// Storing values and reading them.

#include "api.hpp"
#include "world.hpp"

namespace rt::sim {
namespace {

constexpr int largest_padding_bytes = 3000;

Routine<> await_news(Process& process, Held& held, Instant deadline) {
  process.watch(held);
  const auto is_ready = [&] { return held.is_ready; };
  co_await process.block("a value", is_ready, deadline);
  co_return {};
}

}  // namespace

ipc::Value Packed::value() const {
  if (refusal) return {refusal.kind, as_bytes(refusal.message)};
  return block ? ipc::Value{.block = block} : ipc::Value{.data = as_bytes(bytes)};
}

std::vector<ObjectId> ids_of(const Refs& refs) {
  std::vector<ObjectId> ids;
  for (const Ref& ref : refs) ids.push_back(ref->id);
  return ids;
}

Routine<Packed> pack(Process& process, Payload payload, bool is_large) {
  Random& random = process.world.random;
  payload.nonce = random.next() | 1U;
  payload.made_on = process.host.owner();
  Packed packed;
  packed.bytes = encode(payload, is_large ? random.between(0, largest_padding_bytes) : 0);
  if (!is_large) co_return packed;

  const ipc::RequestId request = process.new_request();
  const Pinned pinned(process, packed.bytes.size());
  process.send(ipc::Allocate{request, packed.bytes.size()});
  const ipc::Answer answer = co_await process.answer_to("room", request);
  if (answer.fault != FaultKind::none) {
    process.world.oracle.on_no_room(process, answer.fault, answer.message);
    packed.refusal = {answer.fault, answer.message};
    co_return packed;
  }
  packed.block = ipc::Block{answer.number, packed.bytes.size()};
  // Writing early and sealing late gives a block that was handed out twice the time to be spoiled.
  process.host.write(answer.number, as_bytes(packed.bytes));
  co_await process.sleep(random.between(1us, 300us));
  co_return packed;
}

Routine<Ref> put(Process& process, const Refs& contained, bool is_large) {
  const Payload payload{.answer = process.world.random.next(), .refs = ids_of(contained)};
  const Packed packed = co_await pack(process, payload, is_large);
  if (packed.refusal) co_return nullptr;
  const ObjectId id = process.mint();
  const Fact fact{.kind = Fact::Kind::put,
                  .is_large = is_large,
                  .has_refs = !contained.empty(),
                  .answer = payload.answer};
  process.world.oracle.add(process, id, fact);
  process.send(ipc::Put{id, packed.value(), payload.refs});
  co_return process.accept(id);
}

Routine<Got> load(Process& process, Ref ref) {
  Got got;
  if (ref->fault != FaultKind::none) {
    got.fault = {ref->fault, ref->data};
    co_return got;
  }
  std::string bytes = ref->data;
  const ipc::RequestId request = ref->is_stored ? process.new_request() : 0;
  if (ref->is_stored) {
    process.waits_on = ref->id;
    process.send(ipc::Pin{request, ref->id});
    // The value may have to be made again, on the CPUs of this very process.
    const auto has_answer = [&] { return process.has_answer(request); };
    co_await process.block("a pin", has_answer);
    const ipc::Answer answer = co_await process.answer_to("a pin", request);
    bytes = answer.message;
    if (answer.fault != FaultKind::none) got.fault = {answer.fault, answer.message};
    if (answer.block) {
      const Pinned pinned(process, answer.block->size);
      co_await process.sleep(process.world.random.between(1us, 2ms));
      bytes = as_text(process.host.read(answer.block->offset, answer.block->size));
    }
  }
  if (!got.fault) got.value = decode(as_bytes(bytes), ref->id);
  for (const ObjectId id : got.value.refs) got.refs.push_back(process.adopt(id));
  if (ref->is_stored) process.send(ipc::Unpin{request});
  co_return got;
}

Routine<Got> get(Process& process, Ref ref, Instant deadline) {
  co_await await_news(process, *ref, deadline);
  if (!ref->is_ready) {
    Got late;
    late.fault.kind = FaultKind::timeout;
    co_return late;
  }
  const bool is_fresh = !std::exchange(ref->was_read, true) || ref->is_stored;
  Got got = co_await load(process, ref);
  // A copy that the process made long ago says nothing about the object as it is now.
  if (!is_fresh) co_return got;
  Oracle& oracle = process.world.oracle;
  got.fault ? oracle.on_fault(process, ref->id, got.fault.kind, got.fault.message)
            : oracle.on_value(process, ref->id, got.value, false);
  co_return got;
}

Routine<bool> await_ready(Process& process, Ref ref) {
  co_await await_news(process, *ref, never);
  if (ref->fault != FaultKind::none) process.world.oracle.on_fault(process, ref->id, ref->fault, ref->data);
  co_return ref->fault == FaultKind::none;
}

Ref next_item(Process& process, const Ref& stream, uint32_t index) {
  const Fact& source = process.world.oracle.fact(stream->id);
  Fact item{.kind = Fact::Kind::item,
            .is_large = source.is_large,
            .answer = index < source.items ? blend(source.answer, index) : 0,
            .needs = {stream->id}};
  if (index >= source.items && !source.throws) item.excuse(FaultKind::not_found);
  const ObjectId id = process.mint();
  process.world.oracle.add(process, id, std::move(item)).losses_at_birth = source.losses_at_birth;
  process.send(ipc::Next{id, stream->id});
  return process.accept(id);
}

}  // namespace rt::sim
