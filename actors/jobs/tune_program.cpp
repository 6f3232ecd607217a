#include "tune_program.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <deque>
#include <filesystem>

#include "base/json.hpp"
#include "base/text.hpp"
#include "report_line.hpp"
#include "service/pipes.hpp"
#include "service/process.hpp"
#include "service/scratch.hpp"
#include "service/terminal_text.hpp"

namespace rt::jobs {
namespace {

constexpr size_t max_line_bytes = 64 << 10;
constexpr size_t most_at_once_bytes = 1 << 20;
constexpr size_t max_lines_ahead = 10'000;
constexpr size_t max_kept_error_bytes = 4000;
constexpr size_t max_checkpoint_bytes = size_t{2} << 30;
constexpr Duration time_to_obey = 2s;

/// Nothing if it is open for writing, or changes while it is read.
std::optional<std::string> read_if_at_rest(const std::string& path) {
  const Fd file = Fd::checked(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK),
                              "cannot read the checkpoint " + path);
  if (!std::filesystem::is_regular_file(path))
    throw Failure("cannot take the checkpoint " + path + ": it must be one file, so pack a folder");
  // A read lease is refused while there is a writer, and holds up one that comes. The signal that tells of
  // that is harmless.
  ::fcntl(file.get(), F_SETSIG, SIGURG);
  if (::fcntl(file.get(), F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN) return std::nullopt;
  const auto written = std::filesystem::last_write_time(path);
  std::string bytes = read_small_file(path, max_checkpoint_bytes);
  return std::filesystem::last_write_time(path) == written ? std::optional(std::move(bytes)) : std::nullopt;
}

/// A real number keeps its point, since to a program 1.0 and 1 may differ.
std::string text_of(const tuning::Value& value) {
  const std::string text = tuning::to_string(value);
  return std::holds_alternative<double>(value) && text.find_first_of(".e") == std::string::npos ? text + ".0"
                                                                                                : text;
}

/// The program and all that it starts, which end with this.
class Child {
 public:
  Child(const tuning::Config& config, tuning::Reporter& reporter, const Program& program,
        const std::string& folder_prefix)
      : reporter_(reporter), scratch_(folder_prefix) {
    service::SpawnOptions options{.argv = program.command, .group = service::SpawnOptions::Group::own};
    std::map<std::string, std::string> variables{{"RT_TRIAL", std::to_string(reporter.trial())},
                                                 {"RT_TRIAL_DIR", scratch_.path()},
                                                 {"PYTHONUNBUFFERED", "1"}};
    std::vector<std::string> members;
    for (const auto& [name, value] : config.values) {
      members.push_back(
          Json(name).dump() + ":" +
          (std::holds_alternative<std::string>(value) ? Json(text_of(value)).dump() : text_of(value)));
      if (program.takes_variables) variables[variable_name(name)] = text_of(value);
      if (!program.takes_variables) options.argv.push_back(fmt::format("--{}={}", name, text_of(value)));
    }
    variables["RT_CONFIG"] = "{" + join(members, ",") + "}";
    if (const std::optional<std::string> checkpoint = reporter.checkpoint())
      replace_file(variables["RT_CHECKPOINT"] = scratch_.path() + "/restored", *checkpoint, 0600,
                   Durable::no);
    if (::access(program.folder.c_str(), X_OK) == 0)
      variables["PWD"] = options.directory = directory_ = program.folder;
    options.environment = service::environment_with(variables);
    Pipe out;
    Pipe err;
    options.descriptors = {{out.write.get(), STDOUT_FILENO}, {err.write.get(), STDERR_FILENO}};
    pid_ = service::spawn(options);
    process_ = service::open_process(pid_);
    streams_ = {service::without_blocking(std::move(out.read)),
                service::without_blocking(std::move(err.read))};
  }
  Child(const Child&) = delete;
  ~Child() {
    ::kill(-pid_, SIGTERM);
    streams_ = {};
    pollfd end{process_.get(), POLLIN};
    ::poll(&end, 1, time_to_obey / 1ms);
    service::kill_descendants(::getpid());
    while (::waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  }

  /// Throws if it fails.
  void follow(std::optional<double> timeout) {
    const Instant deadline = timeout ? Clock::now() + from_seconds(*timeout) : never;
    for (bool has_ended = false; !has_ended;) {
      if (Clock::now() >= deadline)
        throw Failure(fmt::format("ran for over {}, which is its `trial_timeout`{}",
                                  format_duration(from_seconds(*timeout)),
                                  service::quote_last_lines(errors_)));
      std::array<pollfd, 3> watched{
          {{process_.get(), POLLIN}, {streams_[0].get(), POLLIN}, {streams_[1].get(), POLLIN}}};
      ::poll(watched.data(), watched.size(), milliseconds_until(deadline));
      has_ended = watched[0].revents != 0;
      read_streams();
      take_lines(has_ended ? never : deadline);
    }
    if (const std::optional<ReportLine> last = read_report_line(unfinished_)) take_line(*last);
    const int status = service::wait_for_child(pid_);
    if (status != 0) throw Failure(service::describe_exit(status) + service::quote_last_lines(errors_));
    if (!has_reported_ && !near_miss_.empty())
      throw Failure("never printed a line of JSON; this is not one, so use json.dumps:" +
                    service::quote_last_lines(near_miss_));
  }

 private:
  /// Reads what the pipes hold now.
  void read_streams() {
    for (size_t i = streams_.size(); i-- > 0;) {
      std::string text;
      service::read_waiting(streams_[i], most_at_once_bytes, text);
      if (text.empty()) continue;
      reporter_.log(text);
      if (i == 0) split_lines(text);
      if (i == 1)
        errors_ = errors_.substr(errors_.size() - std::min(errors_.size(), max_kept_error_bytes)) + text;
    }
  }

  void split_lines(const std::string& text) {
    for (const char letter : text) {
      if (letter == '\n' || letter == '\r') {
        if (std::optional<ReportLine> line = read_report_line(unfinished_))
          lines_.push_back(std::move(*line));
        unfinished_.clear();
      } else if (unfinished_.size() < max_line_bytes) {
        unfinished_ += letter;
      }
    }
  }

  void take_lines(Instant deadline) {
    while (!lines_.empty() && Clock::now() < deadline) {
      const ReportLine line = std::move(lines_.front());
      lines_.pop_front();
      take_line(line);
    }
  }

  /// The program does not wait for its report to be taken, so the file may be of a later one by now. It is
  /// then left out.
  std::optional<std::string> take_checkpoint(const std::string& name) {
    const auto is_named_again = [&] {
      return std::ranges::any_of(lines_, [&](const ReportLine& line) { return line.checkpoint == name; });
    };
    if (is_named_again()) return std::nullopt;
    std::optional<std::string> bytes = read_if_at_rest(std::filesystem::path(directory_) / name);
    if (lines_.size() < max_lines_ahead) read_streams();
    if (is_named_again()) return std::nullopt;
    if (!bytes) reporter_.log("note: the checkpoint " + name + " is left out, since it is being written\n");
    return bytes;
  }

  void take_line(const ReportLine& line) {
    if (!line.readings) {
      near_miss_ = line.text;
      return;
    }
    has_reported_ = true;
    std::optional<std::string> bytes = line.checkpoint ? take_checkpoint(*line.checkpoint) : std::nullopt;
    bytes ? reporter_.report(*line.readings, std::move(*bytes)) : reporter_.report(*line.readings);
  }

  /// Those that may be reports, and are not taken yet.
  std::deque<ReportLine> lines_;
  tuning::Reporter& reporter_;
  service::ScratchFolder scratch_;
  std::string directory_;
  pid_t pid_ = 0;
  Fd process_;
  std::array<Fd, 2> streams_;
  std::string unfinished_;
  std::string errors_;
  std::string near_miss_;
  bool has_reported_ = false;
};

}  // namespace

void run_program(const tuning::Config& config, tuning::Reporter& reporter, const Program& program,
                 const std::string& folder_prefix) {
  try {
    Child(config, reporter, program, folder_prefix).follow(program.timeout);
  } catch (const Failure& failure) {
    const std::string cause = failure.what();
    reporter.fail(cause.starts_with("cannot") ? cause : "`" + program.command[0] + "` " + cause);
  }
}

}  // namespace rt::jobs
