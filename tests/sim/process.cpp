#include "process.hpp"

#include "world.hpp"

namespace rt::sim {

ObjectId subject_of(Process& process, const ipc::Run& run) {
  if (!run.actor) return run.id;
  Bytes arguments = run.arguments;
  if (run.arguments_are_stored) {
    const ipc::Value& stored = *run.dependencies.rbegin()[run.actor->restores ? 1 : 0].value;
    arguments = stored.block ? process.host.read(stored.block->offset, stored.block->size) : stored.data;
  }
  ObjectId actor = decode(arguments, run.id).subject;
  actor.serial += run.actor->rank;
  return actor;
}

Held::~Held() { holder.forget(id); }

Process::Process(World& world, Host& host, WorkerId id)
    : world(world), host(host), id(id), pid(++world.last_pid) {}

Process::~Process() {
  is_alive = false;
  program_.reset();
}

void Process::start() {
  if (!is_alive) return;
  program_.emplace(worker_main(*this));
  waiter_ = program_->handle();
  done_ = [this] { return assignment.first_serial != 0; };
  wake_after({});
}

void Process::die(int code) {
  if (!std::exchange(is_alive, false)) return;
  world.timeline.note("{} w{} ends with {}", host.owner(), number(id), code);
  if (is_memory_victim) world.oracle.on_interrupted(*this, true);
  using_now = nullptr;
  program_.reset();
  if (assignment.is_driver) world.oracle.on_job_over(assignment.job);
  host.on_process_end(*this, code);
}

ipc::Ticket Process::recall(ipc::Ticket end) {
  return std::min(std::exchange(first_unclaimed, std::max(first_unclaimed, end)), end);
}

std::vector<ObjectId> Process::tasks_at_risk() {
  std::vector<ObjectId> tasks = running;
  // A worker's first task is charged even if it never began, or one that cannot start would be tried for
  // ever.
  for (const auto* messages : {&runs_, &to_worker_}) {
    for (const Message& message : *messages) {
      ipc::Decoder decoder(message);
      if (decoder.tag<ipc::Down>() != ipc::Down::run) continue;
      if (const auto run = decoder.read<ipc::Run>(); run.ticket == 0) tasks.push_back(subject_of(*this, run));
    }
  }
  return tasks;
}

void Process::write(Bytes message) {
  if (!is_alive) return;
  to_raylet.emplace_back(message.begin(), message.end());
  if (to_raylet.size() == 1) host.on_ring_marked(id);
}

void Process::deliver(Bytes message) {
  // Work that reaches an idle worker comes with a new grant.
  if (running.empty() && runs_.empty() && to_worker_.empty() && to_raylet.empty() && !actor) has_lent = false;
  to_worker_.emplace_back(message.begin(), message.end());
  // The raylet does not know yet that it has died, and will charge its first task.
  if (!is_alive && first_unclaimed == 0 && !is_memory_victim) world.oracle.on_interrupted(*this, false);
  if (done_ && !std::exchange(has_wake_due_, true)) wake_after(world.random.between(1us, 80us));
}

void Process::handle(Message message) {
  ipc::Decoder decoder(message);
  switch (decoder.tag<ipc::Down>()) {
    case ipc::Down::assign: return decoder.read_into(assignment);
    case ipc::Down::run: return runs_.push_back(std::move(message));
    case ipc::Down::retire: is_retired_ = true; return;
    case ipc::Down::unwanted: return;
    case ipc::Down::answer: {
      const auto answer = decoder.read<ipc::Answer>();
      require(answers_.emplace(answer.request, answer).second, "protocol", "a request was answered twice");
      return;
    }
    case ipc::Down::credit: {
      const uint64_t bytes = decoder.read<ipc::Credit>().bytes;
      require(bytes <= spent_bytes, "protocol", "a credit of {} for {} spent", bytes, spent_bytes);
      ++heard_;
      spent_bytes -= bytes;
      return;
    }
    case ipc::Down::ready: break;
  }
  const auto ready = decoder.read<ipc::Ready>();
  require(!ready.value.block, "protocol", "the Ready of {} has a block", ready.id);
  ++heard_;
  const auto found = refs_.find(ready.id);
  const Ref held = found == refs_.end() ? nullptr : found->second.lock();
  if (!held || std::exchange(held->is_ready, true)) return;
  held->is_stored = ready.is_stored;
  held->fault = ready.value.fault;
  held->data = as_text(ready.value.data);
}

bool Process::poll() {
  if (done_) {
    for (Message& message : std::exchange(to_worker_, {})) handle(std::move(message));
  }
  return (done_ && done_()) || world.timeline.now() >= deadline_;
}

void Process::suspend(std::coroutine_handle<> waiter) {
  waiter_ = waiter;
  if (deadline_ != never) wake_after(deadline_ - world.timeline.now());
}

void Process::wake_after(Duration delay) {
  world.timeline.after(delay, [host = &host, id = id] {
    Process* self = host->process(id);
    if (self == nullptr || !self->is_alive) return;
    self->has_wake_due_ = false;
    if (!self->poll()) return;
    self->waiter_.resume();
    if (self->program_->await_ready()) self->die(self->program_->await_resume());
  });
}

Process::Wait Process::wait(const char* why, std::function<bool()> done, Instant deadline) {
  waits_for = why;
  done_ = std::move(done);
  deadline_ = deadline;
  return {*this};
}

Process::Wait Process::sleep(Duration duration) {
  return wait("time", nullptr, world.timeline.now() + duration);
}

Routine<> Process::block(const char* why, std::function<bool()> done, Instant deadline, bool on_budget) {
  std::optional<uint64_t> announced;
  const auto announce = [&] {
    if (done()) return true;
    if (assignment.is_driver || std::exchange(announced, heard_) == heard_) return false;
    has_lent = true;
    send(ipc::Blocked{heard_, deadline != never, on_budget});
    return false;
  };
  co_await wait(why, announce, deadline);
  if (announced) send(ipc::Resumed{});
  co_return {};
}

Routine<ipc::Answer> Process::answer_to(const char* why, ipc::RequestId request) {
  const auto has_come = [&] { return has_answer(request); };
  co_await wait(why, has_come);
  co_return std::move(answers_.extract(request).mapped());
}

Routine<std::optional<Message>> Process::claim_next(Instant deadline) {
  const auto has_news = [&] { return !runs_.empty() || is_retired_; };
  while (true) {
    co_await wait("work", has_news, deadline);
    if (runs_.empty()) co_return is_retired_ ? std::nullopt : std::optional(Message());
    Message message = std::move(runs_.front());
    runs_.erase(runs_.begin());
    ipc::Decoder decoder(message);
    decoder.tag<ipc::Down>();
    if (decoder.tag<ipc::Ticket>() != first_unclaimed) continue;
    ++first_unclaimed;
    co_return message;
  }
}

Ref Process::accept(ObjectId object) {
  if (const auto known = refs_.find(object); known != refs_.end()) {
    send(ipc::Release{object});
    return known->second.lock();
  }
  Ref ref = std::make_shared<Held>(*this, object);
  refs_.emplace(object, ref);
  return ref;
}

Ref Process::adopt(ObjectId object) {
  if (const auto known = refs_.find(object); known != refs_.end()) return known->second.lock();
  send(ipc::Hold{object});
  return accept(object);
}

void Process::forget(ObjectId object) {
  refs_.erase(object);
  send(ipc::Release{object});
}

void Process::watch(Held& held) {
  waits_on = held.id;
  if (!std::exchange(held.is_watched, true)) send(ipc::Watch{held.id});
}

void Process::define(ipc::FunctionKey function, std::string_view name) {
  const uint64_t bit = uint64_t{1} << function;
  if ((std::exchange(defined_, defined_ | bit) & bit) == 0) send(ipc::Define{function, function, name});
}

}  // namespace rt::sim
