// A named actor whose `take` replies once there is something to take. Prints "first second".
//   rt submit examples/queue/queue.cpp
#include <deque>
#include <rt/rt.hpp>

class Queue {
 public:
  void give(std::string item) {
    items_.push_back(std::move(item));
    match();
  }
  rt::Later<std::string> take() {
    rt::Later<std::string> taker = takers_.emplace_back();
    match();
    return taker;
  }

 private:
  void match() {
    for (; !items_.empty() && !takers_.empty(); items_.pop_front(), takers_.pop_front()) {
      takers_.front().reply(items_.front());
    }
  }
  std::deque<std::string> items_;
  std::deque<rt::Later<std::string>> takers_;
};

void produce() {
  const rt::Actor<Queue> queue = rt::find<Queue>("words");
  queue.call<&Queue::give>("first");
  queue.call<&Queue::give>("second");
}

int main() {
  const rt::Actor<Queue> queue = rt::with({.name = "words"}).get_or_spawn<Queue>();
  const std::vector taken{queue.call<&Queue::take>(), queue.call<&Queue::take>()};
  rt::get(rt::remote<produce>());
  const std::vector<std::string> words = rt::get(taken);
  std::printf("%s %s\n", words[0].c_str(), words[1].c_str());
}
