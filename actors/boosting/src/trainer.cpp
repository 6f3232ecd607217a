#include "trainer.hpp"

#include <cstdlib>
#include <thread>

namespace rt::boosting {
namespace {

constexpr std::chrono::milliseconds longest_silence{200};

bool is_urgent(const News& news) { return news.checkpoint || news.is_last || news.error; }

}  // namespace

// Neither library can be interrupted, and neither may be unloaded under the thread that is in it.
Trainer::~Trainer() { std::_Exit(0); }

void Trainer::start(Orders orders, Share share) {
  const Tell tell = [this](const std::function<void(News&)>& change) {
    const std::lock_guard lock(mutex_);
    change(news_);
    if (is_urgent(news_)) changed_.notify_one();
  };
  std::thread(run_rank, std::move(orders), std::move(share), place_, tell).detach();
}

News Trainer::news() {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, longest_silence, [this] { return is_urgent(news_); });
  return std::exchange(news_, {});
}

}  // namespace rt::boosting
