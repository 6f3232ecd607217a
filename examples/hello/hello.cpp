// Tasks, an actor and a group. Prints 2411.
//   rt submit examples/hello/hello.cpp
#include <rt/rt.hpp>

int square(int x) { return x * x; }

struct Counter {
  explicit Counter(int start) : total(start) {}
  int add(int n) { return total += n; }
  int total;
};

int main() {
  rt::Ref<int> a = rt::remote<square>(7);
  rt::Ref<int> b = rt::with({.cpus = 2, .retries = 1}).remote<square>(a);  // a Ref stands for its value
  rt::Actor<Counter> counter = rt::spawn<Counter>(10);
  std::printf("%d\n", rt::get(counter.call<&Counter::add>(b)));

  rt::Group<Counter> team = rt::with({.cpus = 0.5}).spawn_group<Counter>(4, 0);  // all or none
  std::vector<int> totals = rt::get(team.call<&Counter::add>(1));
  return totals == std::vector{1, 1, 1, 1} ? 0 : 1;
}
