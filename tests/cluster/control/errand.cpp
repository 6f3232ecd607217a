// The job of these tests. Its first argument says what it does.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <rt/rt.hpp>
#include <string>
#include <vector>

namespace {

struct Greeter {
  void greet() {
    std::puts("hello from a worker");
    std::fflush(stdout);
  }
};

[[noreturn]] void say_and_wait(const char* text) {
  std::puts(text);
  std::fflush(stdout);
  while (true) ::pause();
}

/// Leaves a process behind that is in no group or session of the cluster, and whose parent has died.
void start_daemon() {
  if (std::system("setsid sleep 600 >/dev/null 2>&1 &") != 0) std::abort();
  say_and_wait("waiting");
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const std::string& errand = words.at(0);
  if (errand == "exit") return std::stoi(words.at(1));
  if (errand == "wait") say_and_wait("waiting");
  if (errand == "daemon") rt::get(rt::remote<start_daemon>());
  if (errand == "echo") {
    for (size_t i = 1; i < words.size(); ++i) std::printf("[%s]", words[i].c_str());
    std::fputs("to stderr", stderr);
  }
  if (errand == "context")
    std::printf("%s %s", std::getenv("RT_TEST_VALUE"), std::filesystem::current_path().c_str());
  if (errand == "bytes") {
    for (int i = 0, count = std::stoi(words.at(1)); i < count; ++i) std::putchar(i % 251);
  }
  if (errand == "chatter") {
    while (std::puts("more") >= 0 && std::fflush(stdout) == 0) ::usleep(1000);
  }
  if (errand == "chorus") rt::get(rt::spawn_group<Greeter>(4).call<&Greeter::greet>());
  if (errand == "greet") rt::get(rt::find<Greeter>(words.at(1)).call<&Greeter::greet>());
  if (errand == "named") {
    const rt::Actor<Greeter> actor = rt::with({.name = words.at(1)}).spawn<Greeter>();
    rt::get(actor.call<&Greeter::greet>());
    say_and_wait("waiting");
  }
  return 0;
}
