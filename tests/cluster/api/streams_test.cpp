#include "support.hpp"

namespace {

void count_up(rt::Yield<int> yield, int end, int fatal) {
  for (int i = 0; i < end; ++i) {
    if (i == fatal && rt::context().attempt == 0) std::raise(SIGKILL);
    yield(i);
  }
  if (fatal == end) throw std::runtime_error("ran dry");
}

void count_aloud(rt::Yield<int> yield, const rt::Actor<Gate>& gate) {
  rt::get(gate.call<&Gate::note>(::getpid()));
  for (int i = 0;; ++i) {
    yield(i);
    rt::get(gate.call<&Gate::note>(i));
  }
}

struct Printer {
  void pages(rt::Yield<std::string> yield, size_t size) {
    while (true) yield(std::string(size, 'p'));
  }
  int idle() { return 1; }
};

std::vector<int> drain(rt::Stream<int>& stream) {
  std::vector<int> items;
  while (const auto item = stream.next(60s)) items.push_back(rt::get(*item));
  return items;
}

}  // namespace

TEST_CASE("a stream gives its items in order, each once even if the task runs again, and then ends") {
  for (const int fatal : {-1, 3}) {
    rt::Stream<int> stream = rt::stream<count_up>(6, fatal);
    CHECK(drain(stream) == std::vector{0, 1, 2, 3, 4, 5});
    CHECK_FALSE(stream.next());
  }
}

TEST_CASE("a stream's failure comes after its items") {
  rt::Stream<int> stream = rt::stream<count_up>(1, 1);
  CHECK(rt::get(rt::remote<same<int>>(stream.next().value())) == 0);
  CHECK_HAS(message_of<rt::TaskError>([&] { stream.next(); }), "ran dry");
}

TEST_CASE("a producer waits for its consumer, and ends with the stream") {
  const auto gate = rt::spawn<Gate>();
  std::optional stream = rt::stream<count_aloud>(gate);
  const int pid = await_arrivals(gate, 16)[0];
  CHECK(rt::get(rt::with({.cpus = 2}).remote<own_pid>()) != pid);
  CHECK(rt::get(gate.call<&Gate::arrivals>()).size() == 16);
  stream->next();
  CHECK(await_arrivals(gate, 17).size() == 17);
  stream.reset();
  CHECK(is_gone(pid));
}

TEST_CASE("a method can stream large items, and its actor is free again once the stream is dropped") {
  const auto printer = rt::spawn<Printer>();
  {
    rt::Stream<std::string> stream = printer.stream<&Printer::pages>(500'000);
    for (int i = 0; i < 300; ++i) REQUIRE(rt::view(stream.next().value()).size() == 500'000);
  }
  CHECK(rt::get(printer.call<&Printer::idle>(), 60s) == 1);
}
