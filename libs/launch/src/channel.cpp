#include "launch/channel.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "service/pipes.hpp"
#include "service/process.hpp"
#include "service/terminal_text.hpp"

namespace rt::launch {
namespace {

constexpr size_t max_output_bytes = limits::gib;
constexpr size_t max_kept_error_bytes = 16 * limits::kib;
constexpr Duration time_to_obey = 2s;

}  // namespace

Channel::Channel(const std::vector<std::string>& argv, int abandon)
    : program_(argv.at(0)), abandon_(abandon) {
  Pipe in;
  Pipe out;
  Pipe err;
  pid_ = service::spawn({.argv = argv,
                         .descriptors = {{in.read.get(), STDIN_FILENO},
                                         {out.write.get(), STDOUT_FILENO},
                                         {err.write.get(), STDERR_FILENO}},
                         .group = service::SpawnOptions::Group::own_session});
  process_ = service::open_process(pid_);
  input_ = service::without_blocking(std::move(in.write));
  output_ = service::without_blocking(std::move(out.read));
  errors_ = service::without_blocking(std::move(err.read));
}

Channel::~Channel() {
  if (status_ || is_let_go_) return;
  // srun gives its place in the queue back on SIGTERM, and could not on SIGKILL.
  ::kill(-pid_, SIGTERM);
  pollfd end{process_.get(), POLLIN};
  if (::poll(&end, 1, milliseconds_until(Clock::now() + time_to_obey)) <= 0) ::kill(-pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

void Channel::pump(Instant deadline, std::string_view* data) {
  std::array<pollfd, 5> watched{{{abandon_, POLLIN},
                                 {process_.get(), POLLIN},
                                 {data != nullptr ? input_.get() : -1, POLLOUT},
                                 {output_.get(), POLLIN},
                                 {errors_.get(), POLLIN}}};
  if (Clock::now() >= deadline) throw Late(fmt::format("`{}` gave no answer in time", program_));
  if (::poll(watched.data(), watched.size(), milliseconds_until(deadline)) <= 0) return;
  if (watched[0].revents != 0) throw Abandoned();
  // A daemon that it has left may keep the streams open, so only its own end counts.
  if (watched[1].revents != 0) status_ = service::wait_for_child(pid_);
  if (data != nullptr && watched[2].revents != 0) {
    const ssize_t count = ::write(input_.get(), data->data(), data->size());
    if (count >= 0) data->remove_prefix(count);
    if (count < 0 && errno == EPIPE) input_ = {};
  }
  service::read_waiting(output_, limits::mib, out_);
  service::read_waiting(errors_, limits::mib, err_);
  if (err_.size() > max_kept_error_bytes) err_.erase(0, err_.size() - max_kept_error_bytes);
  if (out_.size() > max_output_bytes)
    throw Failure(fmt::format("`{}` printed over {}", program_, format_bytes(max_output_bytes)));
}

bool Channel::send(std::string_view data, Instant deadline) {
  while (!data.empty() && input_ && !status_) pump(deadline, &data);
  return data.empty();
}

std::optional<std::string> Channel::receive(Instant deadline) {
  size_t end = 0;
  for (size_t searched = 0; (end = out_.find('\n', searched)) == std::string::npos; pump(deadline)) {
    if (status_) return std::nullopt;
    searched = out_.size();
  }
  std::string line = out_.substr(0, end);
  out_.erase(0, end + 1);
  return line;
}

int Channel::finish(Instant deadline) {
  while (!status_) pump(deadline);
  return *status_;
}

std::string output_of(const std::vector<std::string>& argv, Duration timeout, int abandon) {
  Channel channel(argv, abandon);
  channel.close_input();
  int status = 0;
  try {
    status = channel.finish(Clock::now() + timeout);
  } catch (const Late&) {
    throw Late(fmt::format("`{}` did not end in {}{}", argv[0], format_duration(timeout),
                           service::quote_last_lines(channel.errors())));
  }
  if (status == 0) return std::move(channel.output());
  throw Failure(fmt::format("`{}` {}{}", argv[0], service::describe_exit(status),
                            service::quote_last_lines(channel.errors())));
}

}  // namespace rt::launch
