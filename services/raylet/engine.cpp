#include "engine.hpp"

#include <fmt/core.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/log.hpp"
#include "ipc/last_words.hpp"
#include "service/install.hpp"
#include "service/process.hpp"

namespace rt::raylet {
namespace {

/// Enough for a small job's driver and first workers.
constexpr size_t spare_processes = 3;
/// While a spare is left, new ones wait this long, and leave the CPUs to the worker that is starting.
constexpr Duration restock_delay = 20ms;
/// From one ring in one turn, so that no worker waits long for another's flood.
constexpr size_t messages_per_turn = 256;
/// More than a ring holds.
constexpr size_t all_messages = ipc::Ring::capacity;

node::ExitCause cause_of(int status) {
  const bool by_signal = WIFSIGNALED(status);
  node::ExitCause cause{by_signal ? 128 + WTERMSIG(status) : WEXITSTATUS(status), by_signal,
                        service::describe_exit(status)};
  if (by_signal && WTERMSIG(status) == SIGKILL)
    cause.summary = "was killed by SIGKILL (by someone, or for want of memory)";
  return cause;
}

}  // namespace

Engine::Engine(service::Mailbox& mailbox, LogPump& pump, const service::Settings& settings,
               uint64_t store_bytes)
    : arena_(store_bytes, [this](std::function<void()> work) { staff_.on_disk(std::move(work), nullptr); }),
      spill_files_(service::spill_folder(settings), settings.node.may_spill, arena_.arena()),
      board_memory_(ipc::create_shared_memory("rt-board", sizeof(ipc::Board))),
      board_(board_memory_.get(), ipc::Mapping::Access::write),
      doorbell_(Fd::checked(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "cannot create an eventfd")),
      processes_(service::Install::of_this_program().service("worker"),
                 {board_memory_.get(), arena_.descriptor(), doorbell_.get()}, pump),
      staff_(mailbox, processes_, pump, *this, settings.node.memory_threshold) {
  board().set_store_free_bytes(static_cast<int64_t>(store_bytes));
  restock_spares();
}

void Engine::begin(node::Config config, OuterEffects& outer) {
  config.memory = &arena_;
  node_.emplace(std::move(config));
  outer_ = &outer;
  stir();
}

void Engine::halt(const node::Exit& exit) {
  if (exit_) return;
  exit_ = exit;
  for (const auto& [worker, link] : assigned_) staff_.signal(link->process, SIGKILL);
  stir();
}

bool Engine::on_frame(std::string_view bytes) {
  bool is_sound = true;
  tell([&](node::Node& node, Instant now) {
    last_frame_ = now;
    is_sound = node.on_frame(now, bytes);
  });
  return is_sound;
}

void Engine::stir() {
  is_stirred_ = true;
  if (std::exchange(is_asleep_, false)) ::eventfd_write(doorbell_.get(), 1);
}

void Engine::wake_up() {
  is_asleep_ = false;
  board().wake_up();
}

bool Engine::turn(Instant now) {
  if (restock_at_ <= now) restock_spares();
  const bool has_news = board().take_marks(links_.size(), [&](uint32_t slot) {
    if (slot < links_.size() && links_[slot]) read_ring(*links_[slot], now, messages_per_turn);
  });
  if (!has_news && !std::exchange(is_stirred_, false) && now < node_->next_deadline()) return false;
  carry_out(now);
  return true;
}

void Engine::read_ring(Link& link, Instant now, size_t most_messages) {
  if (link.worker == WorkerId{}) return;
  if (link.has_backlog()) mark_for_flush(link);
  try {
    for (std::optional<Bytes> message; most_messages > 0 && (message = link.reader.read()); --most_messages) {
      node_->on_message(now, link.worker, *message);
    }
  } catch (const Failure& damage) {
    return node_->on_worker_broken(link.worker, damage.what());
  }
  link.reader.release();
  if (most_messages == 0) board().mark(link.process->slot);
}

void Engine::mark_for_flush(Link& link) {
  if (!std::exchange(link.needs_flush, true)) unflushed_.push_back(&link);
}

void Engine::carry_out(Instant now) {
  node::Outbox& outbox = node_->outbox();
  for (node_->step(now); !outbox.effects.empty(); node_->step(now)) {
    effects_.swap(outbox.effects);
    for (node::Effect& effect : effects_) {
      if (!exit_) std::visit([&](auto& each) { run(each, now); }, effect);
    }
    effects_.clear();
    if (exit_) return;
  }
  board().set_store_free_bytes(node_->store_free_bytes());
  outbox.take_messages([&](WorkerId worker, Bytes message) {
    if (Link* link = link_of(worker)) {
      link->write(message);
      mark_for_flush(*link);
    }
  });
  may_hear_soon_ = !unflushed_.empty();
  for (Link* link : unflushed_) {
    may_hear_soon_ = may_hear_soon_ && link->process->channel().is_worker_awake_elsewhere();
    link->needs_flush = false;
    link->flush();
  }
  unflushed_.clear();
}

Link* Engine::link_of(WorkerId worker) const {
  const auto found = assigned_.find(worker);
  return found == assigned_.end() ? nullptr : found->second;
}

Link& Engine::start_process() {
  if (free_slots_.empty() && links_.size() == limits::processes_per_node) {
    throw Failure(fmt::format("the node has its limit of {} processes", limits::processes_per_node));
  }
  auto link = std::make_unique<Link>(std::make_shared<Process>());
  if (free_slots_.empty()) {
    free_slots_.push_back(links_.size());
    links_.emplace_back();
  }
  link->process->slot = link->process->channel().slot = free_slots_.back();
  free_slots_.pop_back();
  link->process->channel().raylet_pid = ::getpid();
  staff_.start(link->process);
  return *(links_[link->process->slot] = std::move(link));
}

void Engine::restock_spares() {
  restock_at_ = never;
  try {
    while (spares_.size() < spare_processes) spares_.push_back(&start_process());
  } catch (const Failure& failure) {
    log_warning(fmt::format("cannot start a spare worker: {}", failure.what()));
  }
}

void Engine::run(node::StartWorker& start, Instant now) {
  try {
    if (spares_.empty()) spares_.push_back(&start_process());
  } catch (const Failure& failure) {
    return node_->on_worker_exit(now, start.worker, {1, false, "could not start", failure.what()});
  }
  Link& link = *spares_.front();
  spares_.pop_front();
  link.worker = start.worker;
  link.process->is_driver = start.is_driver;
  link.process->worker = start.worker;
  link.process->job = start.job;
  assigned_.emplace(start.worker, &link);
  if (link.is_running) node_->on_worker_started(link.worker, link.process->pid);
  restock_at_ = std::min(restock_at_, now + restock_delay);
  if (spares_.empty()) restock_spares();
}

void Engine::run(node::SignalWorker& signal, Instant) {
  const Link* link = link_of(signal.worker);
  if (link != nullptr)
    staff_.signal(link->process, signal.with == node::SignalWorker::With::kill ? SIGKILL : SIGTERM);
}

void Engine::run(node::Recall& recall, Instant now) {
  Link* link = link_of(recall.worker);
  if (link == nullptr) return;
  const ipc::Ticket first = link->process->channel().claims.recall(recall.end);
  read_ring(*link, now, all_messages);
  node_->on_recalled(now, recall, first);
}

void Engine::on_disk(uint64_t file, std::function<void()> work) {
  staff_.on_disk(std::move(work), [this, file](const std::string& error) {
    tell([&](node::Node& node, Instant now) { node.on_disk_done(now, file, error); });
  });
}

void Engine::run(node::Spill& spill, Instant) {
  on_disk(spill.file, [&files = spill_files_, spill] { files.spill(spill.file, spill.block); });
}

void Engine::run(node::Restore& restore, Instant) {
  on_disk(restore.file, [&files = spill_files_, restore] { files.restore(restore.file, restore.block); });
}

void Engine::run(node::DeleteSpill& spill, Instant) {
  staff_.on_disk([&files = spill_files_, spill] { files.remove(spill.file); }, nullptr);
}

void Engine::on_memory_pressure(const std::string& situation, const std::vector<node::WorkerMemory>& usage) {
  tell([&](node::Node& node, Instant now) { node.on_memory_pressure(now, situation, usage); });
}

void Engine::on_started(const Process& process) {
  Link& link = *links_[process.slot];
  link.is_running = true;
  if (link.worker != WorkerId{}) node_->on_worker_started(link.worker, process.pid);
}

void Engine::on_exited(const Process& process, int status) {
  node::ExitCause cause = cause_of(status);
  cause.last_words = ipc::readable_trace(process.channel().last_words.read());
  remove(process, std::move(cause));
}

void Engine::on_not_started(const Process& process, const std::string& reason) {
  log_warning("cannot start a worker: " + reason);
  remove(process, {1, false, "could not start", reason});
}

void Engine::remove(const Process& process, node::ExitCause cause) {
  const std::unique_ptr<Link> link = std::move(links_[process.slot]);
  free_slots_.push_back(process.slot);
  if (link->worker == WorkerId{}) return static_cast<void>(std::erase(spares_, link.get()));

  const Instant now = Clock::now();
  read_ring(*link, now, all_messages);
  cause.first_unclaimed = process.channel().claims.first_unclaimed();
  assigned_.erase(link->worker);
  std::erase(unflushed_, link.get());
  node_->on_worker_exit(now, link->worker, cause);
  stir();
}

}  // namespace rt::raylet
