/// Refs: counting them, storing values, and waiting.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "encoding.hpp"

namespace rt::client {
namespace {

using Refs = std::span<rt_ref* const>;

/// Tells whether a wait is over. It is asked after every batch of news, so it avoids looking at each ref each
/// time.
class Progress {
 public:
  Progress(const Session& session, Refs refs, size_t count, bool until_failure)
      : session_(session), refs_(refs), count_(count), until_failure_(until_failure) {}

  bool operator()() {
    while (ready_prefix_ < refs_.size() && refs_[ready_prefix_]->is_ready()) ++ready_prefix_;
    if (ready_prefix_ >= count_) return true;
    if (until_failure_ &&
        std::exchange(failures_seen_, session_.failures_heard()) != session_.failures_heard() &&
        first_failed() != nullptr) {
      return true;
    }
    return count_ < refs_.size() && ready_count() >= count_;
  }

  size_t ready_count() const { return std::ranges::count_if(refs_, &rt_ref::is_ready); }

  const rt_ref* first_failed() const {
    const auto found = std::ranges::find_if(
        refs_, [](rt_ref* ref) { return ref->is_ready() && ref->fault != FaultKind::none; });
    return found == refs_.end() ? nullptr : *found;
  }

 private:
  const Session& session_;
  Refs refs_;
  size_t count_;
  bool until_failure_;
  size_t ready_prefix_ = 0;
  std::optional<uint64_t> failures_seen_;
};

bool await(Session& session, Refs refs, Progress& progress, int64_t timeout_ns) {
  Lock lock = session.lock();
  if (progress()) return true;
  const bool asks_anew =
      std::ranges::any_of(refs, [](rt_ref* ref) { return ref->state == rt_ref::State::unasked; });
  for (rt_ref* ref : refs) session.watch(*ref);
  if (asks_anew) session.connection.flush();

  const Instant deadline = timeout_ns < 0 ? never : Clock::now() + Duration(timeout_ns);
  const auto done = std::ref(progress);
  if (timeout_ns == 0 ? session.wait(lock, deadline, done)
                      : session.block(lock, deadline, Waiting::for_refs, done))
    return true;
  // However short the timeout, a value that already exists must count.
  if (asks_anew) session.ask(lock, ipc::Ask{});
  return progress();
}

Bytes open_stored(Session& session, ObjectId id, int64_t timeout_ns, uint64_t& lease) {
  // However short the timeout, a value that is at hand must count.
  constexpr Duration least_wait = 100ms;
  Lock lock = session.lock();
  const ipc::RequestId request = session.new_request();
  session.connection.send(ipc::Pin{request, id});
  const Instant deadline = timeout_ns < 0 ? never : Clock::now() + std::max(Duration(timeout_ns), least_wait);
  const std::optional<ipc::Answer> answer = session.await_slow_answer(lock, request, deadline);
  if (!answer || answer->fault != FaultKind::none) {
    session.connection.send(ipc::Unpin{request});
    if (answer) throw Refusal(answer->fault, answer->message);
    throw Refusal(FaultKind::timeout,
                  fmt::format("object {} is still on its way to this node", to_string(id)));
  }
  lease = request;
  if (answer->block) return session.bytes_of({.block = answer->block});
  const Bytes bytes = as_bytes(answer->message);
  return session.leased_copies.try_emplace(lease, bytes.begin(), bytes.end()).first->second;
}

}  // namespace
}  // namespace rt::client

using namespace rt;
using namespace rt::client;

void rt_ref_retain(rt_ref* ref) { ref->count.fetch_add(1, std::memory_order_relaxed); }

void rt_ref_release(rt_ref* ref) {
  for (uint32_t count = ref->count.load(); count > 1;) {
    if (ref->count.compare_exchange_weak(count, count - 1)) return;
  }
  if (Session* session = Session::try_current()) {
    const Lock lock = session->lock();
    session->release(ref);
  }
}

rt_id rt_ref_id(const rt_ref* ref) {
  return {number(ref->id.owner.node), ref->id.owner.incarnation, ref->id.serial};
}

rt_ref* rt_ref_adopt(rt_id id) {
  Session* session = Session::try_current();
  if (session == nullptr) return nullptr;
  const Lock lock = session->lock();
  return session->adopt({{NodeId{id.node}, id.incarnation}, id.serial});
}

rt_status rt_put(rt_source value, rt_ref** result) {
  return guarded([&] {
    Session& session = Session::current();
    Encoded encoded(session, value, Encoded::Role::put);
    Lock lock = session.lock();
    const ObjectId id = session.mint(lock);
    session.connection.send(ipc::Put{id, encoded.take_value(), encoded.contained()});
    *result = session.refs.add(id);
  });
}

rt_status rt_wait(rt_ref* const* refs, size_t size, size_t count, int until_failure, int64_t timeout_ns) {
  return guarded([&] {
    if (count > size) throw Failure(fmt::format("cannot wait for {} of {}", count, counted(size, "ref")));
    Session& session = Session::current();
    Progress progress(session, {refs, size}, count, until_failure != 0);
    if (!await(session, {refs, size}, progress, timeout_ns)) {
      const std::string waited = format_duration(Duration(timeout_ns));
      throw Refusal(FaultKind::timeout,
                    size == 1 ? fmt::format("object {} is not ready after {}", to_string(refs[0]->id), waited)
                              : fmt::format("{} of {} objects are ready after {}", progress.ready_count(),
                                            size, waited));
    }
    if (const rt_ref* failed = until_failure != 0 ? progress.first_failed() : nullptr) {
      throw Refusal(failed->fault, std::string(as_text(failed->value.view())));
    }
  });
}

int rt_is_ready(const rt_ref* ref) { return ref->is_ready() ? 1 : 0; }

int rt_has_failed(const rt_ref* ref) { return ref->is_ready() && ref->fault != FaultKind::none ? 1 : 0; }

rt_status rt_open(rt_ref* ref, int64_t timeout_ns, rt_bytes* value, uint64_t* lease) {
  if (!ref->is_ready()) return report(FaultKind::invalid_argument, "the object is not ready");
  if (ref->fault != FaultKind::none) return report(ref->fault, as_text(ref->value.view()));
  *lease = 0;
  *value = {ref->value.view().data(), ref->value.size()};
  if (!ref->is_stored) return RT_OK;
  return guarded([&] {
    const Bytes bytes = open_stored(Session::current(), ref->id, timeout_ns, *lease);
    *value = {bytes.data(), bytes.size()};
  });
}

void rt_close(uint64_t lease) {
  if (Session* session = Session::try_current()) {
    const Lock lock = session->lock();
    session->leased_copies.erase(lease);
    session->connection.send(ipc::Unpin{lease});
  }
}
