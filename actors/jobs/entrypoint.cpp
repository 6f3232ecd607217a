// The job behind Ray's Jobs API: it runs a shell line, and ends as that does.
//
//     entrypoint LINE [--cpus N] [--gpus N] [--memory BYTES] [--resource NAME=N]... [--label KEY=VALUE]...
//
// With no flag the line runs beside the driver. Otherwise an actor holds the resources, and runs it on its
// node.
#include <semaphore.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <rt/rt.hpp>

namespace {

constexpr int signal_status = 128;

std::atomic<pid_t> shell_group = 0;
std::atomic<bool> is_stopping = false;
/// Posted when the driver has something to do. A signal's handler may post it.
sem_t news;

void pass_stop_on() {
  is_stopping = true;
  if (const pid_t group = shell_group; group != 0) ::kill(-group, SIGTERM);
}

void start_shell(std::string line, const std::vector<char*>& environment) {
  std::string shell = ::access("/bin/bash", X_OK) == 0 ? "/bin/bash" : "/bin/sh";
  std::string flag = "-c";
  const std::vector<char*> argv{shell.data(), flag.data(), line.data(), nullptr};
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  pid_t pid = 0;
  const int error = ::posix_spawn(&pid, shell.c_str(), nullptr, &attributes, argv.data(), environment.data());
  ::posix_spawnattr_destroy(&attributes);
  if (error != 0) throw std::runtime_error("cannot start " + shell + ": " + std::strerror(error));
  shell_group = pid;
  if (is_stopping) pass_stop_on();
}

/// A worker adopts orphans. Once asked to stop it waits for those too, so that they get their time to wind
/// down.
int await_shell() {
  int code = 0;
  for (bool has_ended = false; !has_ended || is_stopping;) {
    int status = 0;
    const pid_t pid = ::wait(&status);
    if (pid < 0 && errno != EINTR) break;
    if (pid != shell_group) continue;
    has_ended = true;
    code = WIFEXITED(status) ? WEXITSTATUS(status) : signal_status + WTERMSIG(status);
  }
  shell_group = 0;
  return code;
}

bool is_thread_count(const std::string& entry) {
  return entry.substr(0, entry.find('=')).ends_with("_NUM_THREADS");
}

std::vector<std::string> thread_counts() {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (is_thread_count(*entry)) entries.emplace_back(*entry);
  }
  return entries;
}

}  // namespace

/// The dashboard knows it by this name.
struct EntrypointShell {
  /// The line gets the driver's thread counts. An actor's would pass for the user's own in a job that the
  /// line submits, and bind all of its tasks.
  int run(const std::string& line, std::vector<std::string> counts) {
    std::vector<char*> environment;
    for (char** entry = environ; *entry != nullptr; ++entry) {
      if (!is_thread_count(*entry)) environment.push_back(*entry);
    }
    for (std::string& entry : counts) environment.push_back(entry.data());
    environment.push_back(nullptr);
    start_shell(line, environment);
    return await_shell();
  }

  void stop() { pass_stop_on(); }
};

namespace {

rt::Options read_flags(const std::vector<std::string>& words) {
  rt::Options options{.concurrency = 2};
  for (size_t i = 0; i + 1 < words.size(); i += 2) {
    const std::string& value = words[i + 1];
    const size_t equals = value.find('=');
    if (words[i] == "--cpus") options.cpus = std::stod(value);
    if (words[i] == "--gpus") options.gpus = std::stod(value);
    if (words[i] == "--memory") options.memory = std::stoll(value);
    if (words[i] == "--resource")
      options.resources[value.substr(0, equals)] = std::stod(value.substr(equals + 1));
    if (words[i] == "--label") options.labels[value.substr(0, equals)] = value.substr(equals + 1);
  }
  return options;
}

void await_news() {
  while (::sem_wait(&news) != 0) {
  }
}

int run_in_actor(const std::string& line, const rt::Options& options) {
  const rt::Actor<EntrypointShell> actor = rt::with(options).spawn<EntrypointShell>();
  rt::on_ready(actor.ready(), [] { ::sem_post(&news); });
  await_news();
  if (is_stopping) return signal_status + SIGTERM;
  rt::get(actor.ready());
  const rt::Ref<int> status = actor.call<&EntrypointShell::run>(line, thread_counts());
  rt::on_ready(status, [] { ::sem_post(&news); });
  await_news();
  if (is_stopping) actor.call<&EntrypointShell::stop>();
  return rt::get(status);
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  ::sem_init(&news, 0, 0);
  std::signal(SIGTERM, [](int) {
    pass_stop_on();
    ::sem_post(&news);
  });
  if (words.size() <= 1) return EntrypointShell().run(words.at(0), thread_counts());
  return run_in_actor(words[0], read_flags({words.begin() + 1, words.end()}));
}
