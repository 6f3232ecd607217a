#include "support.hpp"

namespace {

[[gnu::noinline]] int deep_inside(int how) {
  if (how == 0) throw std::out_of_range("no such row");
  if (how == 1) std::abort();
  if (how == 2) std::raise(SIGSEGV);
  if (how == 3) ::_exit(7);
  throw how;
}
int misbehave(int how) { return deep_inside(how) + 1; }
int parent_of_thrower() { return rt::get(rt::remote<misbehave>(0)); }
int recurse(int depth) {
  volatile char frame[1024]{};
  return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

int crash_until(int attempt) {
  if (rt::context().attempt < attempt) std::raise(SIGKILL);
  return rt::context().attempt;
}
int throw_counted(const rt::Actor<Gate>& gate) {
  rt::get(gate.call<&Gate::note>(0));
  throw std::runtime_error("once");
}
int crash_on(int value, int fatal) {
  if (value == fatal) std::raise(SIGKILL);
  return value;
}

int error_of_writing_to_nobody() {
  std::array<int, 2> ends{};
  if (::pipe(ends.data()) != 0) return errno;
  ::close(ends[0]);
  const int error = ::write(ends[1], "x", 1) < 0 ? errno : 0;
  ::close(ends[1]);
  return error;
}
int status_of_shell(const std::string& command) { return std::system(command.c_str()); }

int gpu_child() { return 1; }
int gpu_parent(const rt::Actor<Gate>& gate) {
  rt::get(gate.call<&Gate::pass>(0));
  return rt::get(rt::with({.gpus = 1}).remote<gpu_child>());
}

struct Selfish {
  int answer() { return 1; }
  int ask(const rt::Actor<Selfish>& other) { return rt::get(other.call<&Selfish::answer>()); }
};

int submit_and_die(const rt::Actor<Gate>& gate) {
  const auto child = rt::remote<occupy>(gate);
  while (rt::get(gate.call<&Gate::arrivals>()).empty()) ::usleep(1000);
  return std::raise(SIGKILL);
}

}  // namespace

TEST_CASE("an exception names the function, the node, the message and where it was thrown") {
  const std::string message = failure_of<rt::TaskError>(rt::remote<misbehave>(0));
  CHECK_HAS(message, "`misbehave` threw std::out_of_range on node " + rt::context().node);
  CHECK_HAS(message, "no such row");
  CHECK_HAS(message, "deep_inside");
  CHECK_HAS(message, "faults_test.cpp:6");
  CHECK_HAS(failure_of<rt::TaskError>(rt::remote<misbehave>(9)), "threw int");
}

TEST_CASE("writing to a peer that has gone fails the write, but still ends a program that the job starts") {
  CHECK(rt::get(rt::with({.retries = 0}).remote<error_of_writing_to_nobody>()) == EPIPE);
  CHECK(error_of_writing_to_nobody() == EPIPE);
  CHECK(WTERMSIG(rt::get(rt::remote<status_of_shell>(std::string("kill -PIPE $$")))) == SIGPIPE);
}

TEST_CASE("a nested failure keeps its first cause") {
  const std::string message = failure_of<rt::TaskError>(rt::remote<parent_of_thrower>());
  CHECK_HAS(message, "`parent_of_thrower`");
  CHECK_HAS(message, "no such row");
}

TEST_CASE("a crash names the function, the node and the signal, with a backtrace") {
  const rt::Launcher once = rt::with({.retries = 0});
  for (const auto& [how, signal] : {std::pair{1, "SIGABRT"}, {2, "SIGSEGV"}}) {
    const std::string message = failure_of<rt::WorkerCrashed>(once.remote<misbehave>(how));
    CHECK_HAS(message, std::string("`misbehave` was killed by ") + signal);
    CHECK_HAS(message, "on node " + rt::context().node);
    CHECK_HAS(message, "deep_inside");
  }
  CHECK_HAS(failure_of<rt::WorkerCrashed>(once.remote<misbehave>(3)), "exited with status 7");
  CHECK_HAS(failure_of<rt::WorkerCrashed>(once.remote<recurse>(0)), "at recurse");
}

TEST_CASE("a crash is retried three times unless told otherwise, and an exception never") {
  CHECK(rt::get(rt::remote<crash_until>(3)) == 3);
  CHECK_HAS(failure_of<rt::WorkerCrashed>(rt::remote<crash_until>(4)), "after 4 attempts");
  CHECK(rt::get(rt::with({.retries = rt::unlimited}).remote<crash_until>(6)) == 6);
  const auto gate = rt::spawn<Gate>();
  failure_of<rt::TaskError>(rt::remote<throw_counted>(gate));
  CHECK(rt::get(gate.call<&Gate::arrivals>()).size() == 1);
}

TEST_CASE("tasks that were only sent ahead to a worker that crashed lose nothing") {
  std::vector<rt::Ref<int>> refs(3000);
  for (size_t i = 0; i < refs.size(); ++i) refs[i] = rt::with({.retries = 0}).remote<crash_on>(i, 2000);
  failure_of<rt::WorkerCrashed>(refs[2000]);
  refs.erase(refs.begin() + 2000);
  CHECK(rt::get(refs).size() == 2999);
}

TEST_CASE("get of many throws the first failure without waiting for the rest") {
  const auto gate = rt::spawn<Gate>();
  const std::vector refs{gate.call<&Gate::pass>(1), rt::remote<misbehave>(0)};
  CHECK_THROWS_AS(rt::get(refs, 60s), rt::TaskError);
  rt::kill(gate);
}

TEST_CASE("a request that no node could meet fails with the request and the largest node") {
  const std::string message = failure_of<rt::Unschedulable>(rt::with({.gpus = 999}).remote<gpu_child>());
  CHECK_HAS(message, "no node can run `gpu_child`");
  CHECK_HAS(message, "999 GPUs");
  CHECK_HAS(message, "(" + rt::context().node + ") has 2 GPUs");
  CHECK_HAS(failure_of<rt::Unschedulable>(rt::with({.resources = {{"tape", 1}}}).spawn<Gate>().ready()),
            "0 of `tape`");
}

TEST_CASE("a request that must only wait its turn outlasts the grace period") {
  const auto gate = rt::spawn<Gate>();
  const auto blocker = rt::with({.gpus = 2}).remote<occupy>(gate);
  await_arrivals(gate, 1);
  const auto patient = rt::with({.gpus = 1}).remote<gpu_child>();
  failure_of<rt::Unschedulable>(rt::with({.gpus = 3}).remote<gpu_child>());
  CHECK(rt::wait(std::vector{patient}, 1, 0).ready.empty());
  rt::cancel(blocker);
  CHECK(rt::get(patient) == 1);
}

TEST_CASE("parents that hold every GPU and wait on GPU children get an error that names the cycle") {
  const auto gate = rt::spawn<Gate>();
  const std::vector parents{rt::with({.gpus = 1}).remote<gpu_parent>(gate),
                            rt::with({.gpus = 1}).remote<gpu_parent>(gate)};
  await_arrivals(gate, 2);
  gate.call<&Gate::open>();
  for (const auto& parent : parents) {
    const std::string message = failure_of<rt::Deadlock>(parent);
    CHECK_HAS(message, "`gpu_parent` waits for `gpu_child`");
    CHECK_HAS(message, "held in a cycle by the waiting `gpu_parent` (1 CPU and 1 GPU)");
  }
  CHECK(rt::get(rt::with({.gpus = 1}).remote<gpu_parent>(gate)) == 1);
}

TEST_CASE("an actor that waits for itself gets an error and lives on") {
  const auto actor = rt::spawn<Selfish>();
  CHECK_HAS(failure_of<rt::Deadlock>(actor.call<&Selfish::ask>(actor)), "busy with `Selfish::ask`");
  CHECK(rt::get(actor.call<&Selfish::ask>(rt::spawn<Selfish>())) == 1);
}

TEST_CASE("a submitter's death cancels the tasks whose results nobody holds") {
  const auto gate = rt::spawn<Gate>();
  failure_of<rt::WorkerCrashed>(rt::with({.retries = 0}).remote<submit_and_die>(gate));
  CHECK(is_gone(await_arrivals(gate, 1)[0]));
}
