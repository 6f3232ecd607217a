// A job with something for every list. With the argument `wait` it then stays, and says so.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <rt/rt.hpp>

int square(int x) { return x * x; }

void explode() { throw std::runtime_error("it exploded"); }

int sleep_on() {
  while (true) ::pause();
}

/// What a task finds around it.
std::string look_around() {
  std::string note;
  std::ifstream("note.txt") >> note;
  const char* colour = std::getenv("COLOUR");
  return note + " " + (colour != nullptr ? colour : "unset");
}

struct Keeper {
  int pid() { return ::getpid(); }
  std::string look() { return rt::get(rt::remote<look_around>()); }
};

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "look")
    return std::puts(rt::get(rt::with({.node = argv[2]}).remote<look_around>()).c_str()) < 0;
  if (mode == "detach") rt::get(rt::with({.name = "keeper", .detached = true}).spawn<Keeper>().ready());
  if (mode == "visit")
    return std::puts(rt::get(rt::find<Keeper>("keeper").call<&Keeper::look>()).c_str()) < 0;
  std::printf("job %d squares 7 to %d\n", rt::context().job, rt::get(rt::remote<square>(7)));
  rt::Run("squares").log("value", 7, 49);
  if (mode != "wait") return 0;

  const rt::Ref<void> failed = rt::remote<explode>();
  rt::wait(std::vector{failed}, 1);
  const auto keeper = rt::with({.name = "keeper"}).spawn<Keeper>();
  rt::get(keeper.call<&Keeper::pid>());
  const rt::Reservation held = rt::reserve({{.cpus = 0.1}}, rt::Strategy::pack, {.name = "held"});
  rt::get(held.ready());
  const rt::Ref<int> blocked = rt::remote<square>(rt::with({.cpus = 0}).remote<sleep_on>());
  // It comes back after the calls above have reached the raylet.
  rt::get(keeper.call<&Keeper::pid>());
  std::puts("waiting");
  return rt::get(blocked);
}
