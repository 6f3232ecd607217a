// A cache that computes each square once, and takes other calls while it waits. Prints "9 16 9, 2 computed".
//   rt submit examples/await/await.cpp
#include <map>
#include <rt/async.hpp>

int square(int x) { return x * x; }

class Cache {
 public:
  rt::Async<int> look_up(int key) {
    rt::allow_reentry();
    if (!squares_.contains(key)) squares_[key] = rt::remote<square>(key);
    // One caller that gives up must not cancel the task for the others.
    co_return co_await rt::shielded(squares_[key]);
  }
  size_t size() const { return squares_.size(); }

 private:
  std::map<int, rt::Ref<int>> squares_;
};

rt::Async<void> ask(rt::Actor<Cache> cache) {
  const auto [a, b] = co_await rt::when_all(cache.call<&Cache::look_up>(3), cache.call<&Cache::look_up>(4));
  const int again = co_await rt::with_timeout(cache.call<&Cache::look_up>(3), 60);
  const size_t computed = co_await cache.call<&Cache::size>();
  std::printf("%d %d %d, %zu computed\n", a, b, again, computed);
}

int main() { rt::get(ask(rt::spawn<Cache>())); }
