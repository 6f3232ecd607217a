// Small jobs for tests that watch a job from outside. The first argument names one.
#include <sched.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iostream>
#include <rt/rt.hpp>

namespace {

void last_words(int how) {
  std::printf("about to fail");
  std::cerr << "on stderr too\n";
  if (how == 0) throw std::runtime_error("it went wrong");
  how == 1 ? std::abort() : static_cast<void>(std::raise(SIGSEGV));
}

struct Speaker {
  void first() { std::puts("from the first"); }
  void second() { std::puts("from the second"); }
  void chorus() { std::puts("all together"); }
};

/// Leaves a child in its own group, and another that is a daemon.
void start_children() {
  if (::fork() == 0) ::execlp("sleep", "sleep", "1000", nullptr);
  if (::fork() != 0) return;
  ::setsid();
  if (::fork() == 0) ::execlp("sleep", "sleep", "1000", nullptr);
  ::_exit(0);
}

struct Parent {
  Parent() { start_children(); }
};

void stall() {
  while (true) ::pause();
}
void take(const std::string&) {}

int count_cores() {
  cpu_set_t mask;
  ::sched_getaffinity(0, sizeof mask, &mask);
  return CPU_COUNT(&mask);
}
std::string variable(const std::string& name) {
  return std::getenv(name.c_str()) != nullptr ? std::getenv(name.c_str()) : "unset";
}
std::string first_line_of(const std::string& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

/// Holds a CPU, a GPU, an object and grandchildren.
void hold(bool for_ever) {
  const auto parent = rt::with({.name = "parent", .gpus = 1}).spawn<Parent>();
  const auto object = rt::put(std::vector<char>(1 << 20));
  const auto reserved = rt::reserve({{.cpus = 0.5}});
  const auto running = rt::remote<stall>();
  const auto pending = rt::with({.gpus = 1}).remote<stall>();
  start_children();
  rt::get(parent.ready());
  std::printf("holding %d\n", ::getpid());
  if (for_ever) stall();
}

void flood() {
  rt::with({.cpus = 2}).remote<stall>();
  for (long count = 1;; ++count) {
    rt::remote<take>(std::string(1000, 'x'));
    if (count % 100 == 0) std::printf("submitted %ld\n", count);
  }
}

const std::map<std::string, std::function<void()>> scenarios = {
    {"throw", [] { rt::get(rt::remote<last_words>(0)); }},
    {"abort", [] { rt::get(rt::with({.retries = 0}).remote<last_words>(1)); }},
    {"segfault", [] { rt::get(rt::with({.retries = 0}).remote<last_words>(2)); }},
    {"driver-segfault", [] { last_words(2); }},
    {"speak",
     [] {
       const auto speaker = rt::spawn<Speaker>();
       speaker.call<&Speaker::first>();
       rt::get(speaker.call<&Speaker::second>());
       rt::get(rt::spawn_group<Speaker>(6).call<&Speaker::chorus>());
     }},
    {"unread",
     [] {
       rt::remote<last_words>(0);
       const auto read = rt::with({.name = "heard", .cpus = rt::nodes()[0].total.cpus}).remote<last_words>(0);
       rt::wait({read});
     }},
    {"bytes", [] { std::cout.write("a\0b\r\n\xff no end", 13); }},
    {"impossible", [] { rt::get(rt::with({.gpus = 999}).remote<stall>()); }},
    {"hold", [] { hold(true); }},
    {"hold-and-return", [] { hold(false); }},
    {"flood", flood},
    {"cores",
     [] {
       std::printf(
           "%d %d\n", rt::get(rt::with({.cpus = 1}).remote<count_cores>()),
           rt::get(rt::with({.cpus = rt::nodes()[0].total.cpus, .overhead_cpus = 1}).remote<count_cores>()));
     }},
    {"surroundings",
     [] {
       for (const char* name : {"FLAVOUR", "OMP_NUM_THREADS", "LD_LIBRARY_PATH"})
         std::cout << rt::get(rt::remote<variable>(name)) << ' ';
       std::cout << rt::get(rt::remote<first_line_of>("here.txt")) << '\n';
     }},
};

}  // namespace

int main(int, char** argv) {
  scenarios.at(argv[1])();
  return 0;
}
