#include "session.hpp"

#include <pthread.h>

#include "client/process.hpp"
#include "loop.hpp"
#include "per_thread.hpp"

namespace rt::client {
namespace {

/// Never destroyed, since the job's own globals may hold refs until the process ends.
Session* attached = nullptr;
Session* started = nullptr;
bool is_forked_child = false;
std::string (*find_throw_site)() = nullptr;

struct LastError {
  std::string text;
};

template <class Alarms, class Key>
void make_due(const Alarms& alarms, Key key) {
  const auto [first, end] = alarms.equal_range(key);
  for (auto entry = first; entry != end; ++entry) entry->second->loop.make_due(*entry->second);
}

}  // namespace

ipc::Channel& process::attach() {
  attached = new Session;
  return attached->connection.channel();
}

const ipc::Assign& process::await_assignment() {
  std::optional<Bytes> message;
  while (!(message = attached->connection.read())) {
    // Only an environment larger than the ring needs room before its end can be sent.
    const ipc::Channel& channel = attached->connection.channel();
    if (channel.raylet_has_backlog.load() != 0) attached->connection.finish_reading();
    attached->connection.sleep_until_message(never);
  }
  ipc::Decoder decoder(*message);
  RT_ASSERT(decoder.tag<ipc::Down>() == ipc::Down::assign);
  decoder.read_into(attached->assignment);
  return attached->assignment;
}

void process::hide_descriptors() { attached->connection.hide_descriptors(); }

void process::start(std::string (*throw_site)()) {
  find_throw_site = throw_site;
  attached->connection.finish_reading();
  started = attached;
  ::pthread_atfork(nullptr, nullptr, [] {
    started = nullptr;
    is_forked_child = true;
  });
}

std::string throw_site() { return find_throw_site(); }

rt_status report(FaultKind kind, std::string_view message) {
  per_thread<LastError>().text = message;
  return static_cast<rt_status>(kind);
}

Session* Session::try_current() { return started; }

Session& Session::current() {
  if (started != nullptr) return *started;
  if (is_forked_child) throw Failure("a process that a job forked cannot call rt");
  if (attached == nullptr)
    throw Failure("this program is not running as a job: use `rt build` and `rt submit`");
  throw Failure("a global initialiser called rt, but those run in every worker: make the call from `main`");
}

void Session::sleep(Lock& lock, Instant deadline) {
  if (has_leader_) {
    ++followers_;
    deadline == never ? news_.wait(lock) : static_cast<void>(news_.wait_until(lock, deadline));
    --followers_;
    return;
  }
  has_leader_ = true;
  is_leader_woken_.store(false, std::memory_order_relaxed);
  lock.unlock();
  connection.sleep_until_message(deadline, is_leader_woken_);
  lock.lock();
  has_leader_ = false;
  // Even with no news, a follower must take over if this thread leaves.
  if (followers_ > 0) news_.notify_all();
}

void Session::wake_waiters() {
  if (followers_ > 0) news_.notify_all();
  if (!has_leader_) return;
  is_leader_woken_ = true;
  connection.channel().wake_worker();
}

void Session::receive() {
  std::optional<Bytes> message = connection.read();
  const bool has_news = message.has_value();
  for (; message; message = connection.read()) handle(*message);
  // Part of a long message may have been read even though none was complete.
  if (has_news || connection.channel().raylet_has_backlog.load() != 0) connection.finish_reading();
  if (has_news && followers_ > 0) news_.notify_all();
}

void Session::handle(Bytes message) {
  ipc::Decoder decoder(message);
  switch (decoder.tag<ipc::Down>()) {
    case ipc::Down::run: return on_run(message);
    case ipc::Down::ready: return on_ready(decoder.read<ipc::Ready>());
    case ipc::Down::answer: return on_answer(decoder.read<ipc::Answer>());
    case ipc::Down::unwanted: return on_unwanted(decoder.read<ipc::Unwanted>().ticket);
    case ipc::Down::credit:
      ++heard_;
      spent_bytes -= decoder.read<ipc::Credit>().bytes;
      return;
    case ipc::Down::retire: retired = true; return;
    case ipc::Down::assign: break;
  }
  ipc::Decoder::malformed();
}

void Session::on_run(Bytes message) {
  if (spare_buffers.empty()) spare_buffers.emplace_back();
  runs.push_back(std::move(spare_buffers.back()));
  spare_buffers.pop_back();
  runs.back().assign(message.begin(), message.end());
}

void Session::on_answer(ipc::Answer answer) {
  make_due(pin_alarms, answer.request);
  if (answer.request != 0 && abandoned_.erase(answer.request) == 0)
    answers_[answer.request] = std::move(answer);
}

void Session::on_unwanted(ipc::Ticket ticket) {
  // Well over the number of calls that a worker is sent ahead.
  constexpr size_t most_remembered = 4096;
  unwanted_calls.insert(ticket);
  if (unwanted_calls.size() > most_remembered) unwanted_calls.erase(unwanted_calls.begin());
  make_due(unwanted_alarms, ticket);
}

void Session::on_ready(const ipc::Ready& ready) {
  ++heard_;
  rt_ref* ref = refs.find(ready.id);
  if (ref == nullptr || ref->is_ready()) return;
  ref->fault = ready.value.fault;
  if (ref->fault != FaultKind::none) ++failures_heard_;
  ref->is_stored = ready.is_stored;
  ref->value.assign(ready.value.data);
  ref->state.store(rt_ref::State::ready, std::memory_order_release);

  if (!ready_alarms.empty()) make_due(ready_alarms, ready.id);
  if (waiting_callbacks.empty()) return;
  const auto [first, end] = waiting_callbacks.equal_range(ready.id);
  for (auto entry = first; entry != end; ++entry) due_callbacks.push_back(entry->second);
  waiting_callbacks.erase(first, end);
}

Bytes Session::bytes_of(const ipc::Value& value) {
  return value.block ? connection.arena().read(value.block->offset, value.block->size) : value.data;
}

ipc::Answer Session::await_answer(Lock& lock, ipc::RequestId request) {
  wait(lock, never, [&] { return answers_.contains(request); });
  return std::move(answers_.extract(request).mapped());
}

std::optional<ipc::Answer> Session::await_answer_until(Lock& lock, ipc::RequestId request, Instant deadline) {
  if (wait(lock, deadline, [&] { return answers_.contains(request); }))
    return std::move(answers_.extract(request).mapped());
  abandoned_.insert(request);
  return std::nullopt;
}

std::optional<ipc::Answer> Session::await_slow_answer(Lock& lock, ipc::RequestId request, Instant deadline) {
  // Most come at once, and lending the CPUs for so short a time would only start another worker.
  constexpr Duration short_wait = 2ms;
  const auto has_come = [&] { return answers_.contains(request); };
  if (wait(lock, std::min(deadline, Clock::now() + short_wait), has_come) ||
      block(lock, deadline, Waiting::for_answer, has_come)) {
    return std::move(answers_.extract(request).mapped());
  }
  abandoned_.insert(request);
  return std::nullopt;
}

ObjectId Session::mint(Lock& lock, uint64_t count) {
  if (next_serial_ + count > end_serial_) [[unlikely]] {
    const uint64_t block = end_serial_ == 0 ? assignment.first_serial
                                            : ask(lock, ipc::Ask{.what = ipc::Ask::For::serials}).number;
    next_serial_ = block + 1;
    end_serial_ = block + serials_per_block;
  }
  return {assignment.owner, std::exchange(next_serial_, next_serial_ + count)};
}

rt_ref* Session::adopt(ObjectId id) {
  if (rt_ref* known = refs.find(id)) {
    ++known->count;
    return known;
  }
  // No flush: whatever lets go of the object comes later on the same ring.
  connection.write(ipc::Hold{id});
  return refs.add(id);
}

void Session::release(rt_ref* ref) {
  if (--ref->count > 0) return;
  connection.send(ipc::Release{ref->id});
  refs.remove(ref);
}

void Session::watch(rt_ref& ref) {
  if (ref.state.load(std::memory_order_relaxed) != rt_ref::State::unasked) return;
  ref.state.store(rt_ref::State::watched, std::memory_order_relaxed);
  connection.write(ipc::Watch{ref.id});
}

}  // namespace rt::client

const char* rt_last_error() { return rt::client::per_thread<rt::client::LastError>().text.c_str(); }
