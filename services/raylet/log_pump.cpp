#include "log_pump.hpp"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <cerrno>

#include "base/failure.hpp"
#include "service/process.hpp"

namespace rt::raylet {

LogPump::LogPump(JobLogs& logs)
    : logs_(logs),
      epoll_(Fd::checked(::epoll_create1(EPOLL_CLOEXEC), "cannot create an epoll descriptor")),
      stop_(Fd::checked(::eventfd(0, EFD_CLOEXEC), "cannot create an eventfd")) {
  epoll_event event{.events = EPOLLIN, .data = {.ptr = nullptr}};
  ::epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, stop_.get(), &event);
}

void LogPump::stop() { ::eventfd_write(stop_.get(), 1); }

void LogPump::poll(Source& source, int operation) {
  epoll_event event{.events = EPOLLIN, .data = {.ptr = &source}};
  if (::epoll_ctl(epoll_.get(), operation, source.fd.get(), &event) != 0)
    fail_with_errno("cannot watch a worker");
}

void LogPump::add(ProcessPtr process, Fd out, Fd err) {
  Fd exit = Fd::checked(service::open_process(process->pid).release(), "cannot watch a worker");
  const std::lock_guard lock(mutex_);
  Tap& tap = taps_.emplace_front();
  tap.process = std::move(process);
  tap.place = taps_.begin();
  tap.pipes = {Source{&tap, std::move(out), LogStream::out}, Source{&tap, std::move(err), LogStream::err}};
  tap.exit = {&tap, std::move(exit)};
  for (Source& pipe : tap.pipes) {
    ::fcntl(pipe.fd.get(), F_SETFL, O_NONBLOCK);
    poll(pipe, EPOLL_CTL_ADD);
  }
  poll(tap.exit, EPOLL_CTL_ADD);
}

void LogPump::run(const std::function<void(const ProcessPtr&)>& on_exit) {
  std::array<epoll_event, 64> events{};
  while (true) {
    const int count = ::epoll_wait(epoll_.get(), events.data(), events.size(), -1);
    std::vector<Tap*> exited;
    for (const epoll_event& event : std::span(events.data(), std::max(count, 0))) {
      auto* source = static_cast<Source*>(event.data.ptr);
      if (source == nullptr) return;
      source == &source->tap->exit ? exited.push_back(source->tap) : static_cast<void>(pump(*source));
    }
    for (Tap* tap : exited) {
      finish(*tap);
      on_exit(tap->process);
      const std::lock_guard lock(mutex_);
      taps_.erase(tap->place);
    }
  }
}

bool LogPump::pump(Source& pipe) {
  if (!pipe.fd) return false;
  // Before the read: a worker changes its activity only once its pipes are empty.
  std::string function = pipe.tap->process->channel().activity.read();
  std::array<char, 64 * limits::kib> buffer;
  const ssize_t count = ::read(pipe.fd.get(), buffer.data(), buffer.size());
  if (count == 0) {
    poll(pipe, EPOLL_CTL_DEL);
    pipe.fd = Fd();
  }
  if (count <= 0) return false;
  if (function != pipe.function) emit(pipe, "", true);
  pipe.function = std::move(function);
  emit(pipe, {buffer.data(), static_cast<size_t>(count)}, false);
  return true;
}

void LogPump::emit(Source& pipe, std::string_view text, bool ends_line) {
  const Process& process = *pipe.tap->process;
  std::vector<LogRecord> records;
  const auto add = [&](std::string line) {
    records.push_back({pipe.stream, process.is_driver ? LogSource::driver : LogSource::worker, pipe.function,
                       static_cast<uint32_t>(process.pid), node_, std::move(line)});
  };
  if (process.is_driver && !text.empty()) add(std::string(std::exchange(text, {})));
  while (!text.empty()) {
    const size_t length =
        std::min({text.find('\n'), text.size(), limits::log_line_bytes - pipe.unfinished.size()});
    pipe.unfinished += text.substr(0, length);
    text.remove_prefix(length);
    if (text.empty()) break;
    if (text.front() == '\n') text.remove_prefix(1);
    add(std::exchange(pipe.unfinished, {}) + '\n');
  }
  if (ends_line && !pipe.unfinished.empty()) add(std::exchange(pipe.unfinished, {}) + '\n');
  logs_.append(process.job, records);
}

void LogPump::finish(Tap& tap) {
  // A grandchild that still has the pipe could write for ever.
  constexpr int reads_after_exit = 32;
  for (Source& pipe : tap.pipes) {
    for (int reads = 0; reads < reads_after_exit && pump(pipe);) ++reads;
    emit(pipe, "", true);
    // Closing is not enough: a worker that is being spawned holds a copy of every descriptor for a moment.
    if (pipe.fd) poll(pipe, EPOLL_CTL_DEL);
  }
  poll(tap.exit, EPOLL_CTL_DEL);
}

}  // namespace rt::raylet
