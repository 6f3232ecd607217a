#include "staff.hpp"

#include <caf/actor_system.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/blocking_actor.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/send.hpp>

#include "base/failure.hpp"
#include "memory_watch.hpp"
#include "service/actors.hpp"

namespace rt::raylet {

struct StartProcess {
  ProcessPtr process;
};
struct SignalProcess {
  ProcessPtr process;
  int signal = 0;
};
struct ReapProcess {
  ProcessPtr process;
};
struct KillStrays {
  /// Empty for the routine check.
  std::function<void()> then;
};
struct WatchMemory {
  bool is_on = false;
};
struct CheckMemory {};
struct DiskWork {
  std::function<void()> work;
  std::function<void(const std::string&)> then;
};

}  // namespace rt::raylet

// These never leave the process.
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(rt::raylet::StartProcess)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(rt::raylet::SignalProcess)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(rt::raylet::ReapProcess)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(rt::raylet::KillStrays)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(rt::raylet::WatchMemory)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(rt::raylet::CheckMemory)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(rt::raylet::DiskWork)

namespace rt::raylet {
namespace {

/// Looking for strays reads all of /proc, so one look serves all the exits of this long.
constexpr std::chrono::milliseconds stray_check_delay(100);

/// An actor here holds the only record of live processes, so a new one could not take over from it. The
/// raylet ends instead, and its supervisor starts another.
void end_raylet_on_exception(caf::event_based_actor& actor, service::Mailbox& mailbox) {
  actor.set_exception_handler([&mailbox](std::exception_ptr& error) -> caf::error {
    mailbox.post([error] { std::rethrow_exception(error); });
    return caf::sec::runtime_error;
  });
}

class Pool final : public caf::event_based_actor {
 public:
  Pool(caf::actor_config& config, service::Mailbox* mailbox, Processes* processes, ProcessEvents* events,
       double memory_threshold)
      : event_based_actor(config),
        mailbox_(*mailbox),
        processes_(*processes),
        events_(*events),
        memory_(memory_threshold) {}

  caf::behavior make_behavior() override {
    end_raylet_on_exception(*this, mailbox_);
    return {[this](const StartProcess& order) { on_start(order.process); },
            [this](const SignalProcess& order) { processes_.signal(*order.process, order.signal); },
            [this](const ReapProcess& order) { on_reap(order.process); },
            [this](const KillStrays& order) { on_kill_strays(order); },
            [this](const WatchMemory& order) { on_watch_memory(order.is_on); },
            [this](const CheckMemory&) { on_check_memory(); }};
  }

  void on_exit() override { processes_.kill_all(); }

 private:
  void on_start(const ProcessPtr& process) {
    try {
      processes_.start(process);
      mailbox_.post([&events = events_, process] { events.on_started(*process); });
    } catch (const Failure& failure) {
      mailbox_.post([&events = events_, process, reason = std::string(failure.what())] {
        events.on_not_started(*process, reason);
      });
    }
  }

  void on_reap(const ProcessPtr& process) {
    mailbox_.post([&events = events_, process, status = processes_.reap(*process)] {
      events.on_exited(*process, status);
    });
    if (!std::exchange(is_check_due_, true)) delayed_anon_send(this, stray_check_delay, KillStrays{});
  }

  void on_kill_strays(const KillStrays& order) {
    processes_.kill_strays();
    if (order.then) mailbox_.post([then = order.then] { then(); });
    if (!order.then) is_check_due_ = false;
  }

  void on_watch_memory(bool is_on) {
    is_watching_memory_ = is_on;
    if (is_on && !std::exchange(is_memory_check_due_, true))
      delayed_anon_send(this, std::chrono::duration_cast<std::chrono::milliseconds>(memory_.pause()),
                        CheckMemory{});
  }

  void on_check_memory() {
    is_memory_check_due_ = false;
    if (!is_watching_memory_) return;
    if (const std::optional<std::string> situation = memory_.look()) {
      mailbox_.post([&events = events_, situation, usage = processes_.memory_use()] {
        events.on_memory_pressure(*situation, usage);
      });
    }
    on_watch_memory(true);
  }

  service::Mailbox& mailbox_;
  Processes& processes_;
  ProcessEvents& events_;
  MemoryWatch memory_;
  bool is_check_due_ = false;
  bool is_watching_memory_ = false;
  bool is_memory_check_due_ = false;
};

caf::behavior disk(caf::event_based_actor* self, service::Mailbox* mailbox) {
  end_raylet_on_exception(*self, *mailbox);
  return {[mailbox](const DiskWork& order) {
    std::string error;
    try {
      order.work();
    } catch (const Failure& failure) {
      error = failure.what();
    }
    if (order.then) mailbox->post([then = order.then, error] { then(error); });
  }};
}

void pump_logs(caf::blocking_actor*, service::Mailbox* mailbox, LogPump* pump, const caf::actor& pool) {
  try {
    pump->run([&](const ProcessPtr& process) { caf::anon_send(pool, ReapProcess{process}); });
  } catch (const Failure&) {
    mailbox->post([error = std::current_exception()] { std::rethrow_exception(error); });
  }
}

}  // namespace

struct Staff::Actors {
  LogPump& pump;
  service::Actors all;
  caf::actor pool;
  caf::actor disk;
};

Staff::Staff(service::Mailbox& mailbox, Processes& processes, LogPump& pump, ProcessEvents& events,
             double memory_threshold)
    : actors_(new Actors{pump, service::Actors()}) {
  caf::actor_system& system = actors_->all.system();
  actors_->pool = system.spawn<Pool, caf::detached>(&mailbox, &processes, &events, memory_threshold);
  actors_->disk = system.spawn<caf::detached>(disk, &mailbox);
  system.spawn(pump_logs, &mailbox, &pump, actors_->pool);
}

Staff::~Staff() {
  actors_->pump.stop();
  caf::anon_send_exit(actors_->pool, caf::exit_reason::user_shutdown);
  caf::anon_send_exit(actors_->disk, caf::exit_reason::user_shutdown);
}

void Staff::start(ProcessPtr process) { caf::anon_send(actors_->pool, StartProcess{std::move(process)}); }

void Staff::signal(ProcessPtr process, int signal) {
  caf::anon_send(actors_->pool, SignalProcess{std::move(process), signal});
}

void Staff::kill_strays(std::function<void()> then) {
  caf::anon_send(actors_->pool, KillStrays{std::move(then)});
}

void Staff::watch_memory(bool is_on) { caf::anon_send(actors_->pool, WatchMemory{is_on}); }

void Staff::on_disk(std::function<void()> work, std::function<void(const std::string&)> then) {
  caf::anon_send(actors_->disk, DiskWork{std::move(work), std::move(then)});
}

}  // namespace rt::raylet
