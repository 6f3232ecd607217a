#include "tune_program.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <filesystem>

#include "base/json.hpp"
#include "base/text.hpp"
#include "launch/channel.hpp"
#include "service/process.hpp"
#include "service/scratch.hpp"

namespace rt::jobs {
namespace {

constexpr size_t max_line_bytes = 64 << 10;
constexpr size_t max_kept_error_bytes = 4000;
constexpr size_t max_checkpoint_bytes = size_t{2} << 30;
constexpr Duration time_to_obey = 2s;

std::string variable_name(const std::string& name) {
  std::string upper;
  for (const unsigned char letter : name)
    upper += std::isalnum(letter) != 0 ? static_cast<char>(std::toupper(letter)) : '_';
  return upper;
}

/// Python writes these three for numbers that JSON lacks. They become null, which stands for NaN.
std::string as_strict_json(std::string_view line) {
  std::string strict;
  bool is_in_text = false;
  for (size_t i = 0; i < line.size(); ++i) {
    const std::string_view rest = line.substr(i);
    const size_t length = is_in_text                      ? 0
                          : rest.starts_with("NaN")       ? 3
                          : rest.starts_with("Infinity")  ? 8
                          : rest.starts_with("-Infinity") ? 9
                                                          : 0;
    if (length > 0) {
      strict += "null";
      i += length - 1;
      continue;
    }
    strict += line[i];
    if (is_in_text && line[i] == '\\' && i + 1 < line.size()) {
      strict += line[++i];
    } else if (line[i] == '"') {
      is_in_text = !is_in_text;
    }
  }
  return strict;
}

/// The program and all that it starts, which end with this.
class Child {
 public:
  Child(const tuning::Config& config, tuning::Reporter& reporter, const Program& program)
      : reporter_(reporter) {
    service::SpawnOptions options{.argv = program.command, .group = service::SpawnOptions::Group::own};
    std::map<std::string, std::string> variables{{"RT_TRIAL", std::to_string(reporter.trial())},
                                                 {"RT_TRIAL_DIR", scratch_.path()},
                                                 {"PYTHONUNBUFFERED", "1"}};
    Json json = Json::object();
    for (const auto& [name, value] : config.values) {
      json.set(name, std::visit([](const auto& each) { return Json(each); }, value));
      if (program.takes_variables) variables[variable_name(name)] = config.text(name);
      if (!program.takes_variables) options.argv.push_back(fmt::format("--{}={}", name, config.text(name)));
    }
    variables["RT_CONFIG"] = json.dump();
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
    streams_ = {std::move(out.read), std::move(err.read)};
    for (const Fd& stream : streams_) ::fcntl(stream.get(), F_SETFL, O_NONBLOCK);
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
                                  launch::quote_last_lines(errors_)));
      std::array<pollfd, 3> watched{
          {{process_.get(), POLLIN}, {streams_[0].get(), POLLIN}, {streams_[1].get(), POLLIN}}};
      ::poll(watched.data(), watched.size(), milliseconds_until(deadline));
      has_ended = watched[0].revents != 0;
      read_streams(has_ended);
    }
    take_line(unfinished_);
    const int status = service::wait_for_child(pid_);
    if (status != 0) throw Failure(service::describe_exit(status) + launch::quote_last_lines(errors_));
    if (!has_reported_ && !near_miss_.empty())
      throw Failure("never printed a line of JSON; this is not one, so use json.dumps:" +
                    launch::quote_last_lines(near_miss_));
  }

 private:
  void read_streams(bool has_ended) {
    // Once it has ended, all that it wrote is in the pipes, which hold no more than this.
    constexpr int most_chunks = 16;
    for (size_t i = streams_.size(); i-- > 0;) {
      std::array<char, max_line_bytes> chunk;
      for (int left = has_ended ? most_chunks : 1; left > 0 && streams_[i]; --left) {
        const ssize_t count = ::read(streams_[i].get(), chunk.data(), chunk.size());
        if (count == 0) streams_[i] = {};
        if (count <= 0) break;
        const std::string text(chunk.data(), count);
        reporter_.log(text);
        i == 0
            ? take_output(text)
            : void(errors_ = errors_.substr(errors_.size() - std::min(errors_.size(), max_kept_error_bytes)) +
                             text);
      }
    }
  }

  void take_output(const std::string& text) {
    for (const char letter : text) {
      if (letter == '\n' || letter == '\r') {
        take_line(std::exchange(unfinished_, {}));
      } else if (unfinished_.size() < max_line_bytes) {
        unfinished_ += letter;
      }
    }
  }

  void take_line(std::string_view line) {
    line = trim(line);
    if (!line.starts_with('{')) return;
    Json json;
    try {
      json = Json::parse(as_strict_json(line));
    } catch (const Failure&) {
      near_miss_ = line;
      return;
    }
    std::vector<tuning::Reading> readings;
    for (const auto& [name, value] : json.members()) {
      if (readings.size() == tuning::max_metrics) break;
      if (value.is<int64_t>() || value.is<double>() || value.is_null())
        readings.emplace_back(name, value.is_null() ? NAN : value.number());
    }
    has_reported_ = true;
    if (!json["checkpoint"].is<std::string>()) return reporter_.report(readings);
    reporter_.report(readings, read_small_file(std::filesystem::path(directory_) / json["checkpoint"].text(),
                                               max_checkpoint_bytes));
  }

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

void run_program(const tuning::Config& config, tuning::Reporter& reporter, const Program& program) {
  try {
    Child(config, reporter, program).follow(program.timeout);
  } catch (const Failure& failure) {
    const std::string cause = failure.what();
    reporter.fail(cause.starts_with("cannot") ? cause : "`" + program.command[0] + "` " + cause);
  }
}

}  // namespace rt::jobs
