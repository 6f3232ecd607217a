#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <thread>

#include "service/mailbox.hpp"
#include "wire/convert.hpp"

namespace rt::raylet {

/// Does the slow part of what the dashboard asks, in order, on a thread that it starts when first needed. The
/// disk's actor would keep a page waiting behind a spill, and a spill behind a search.
class Clerk {
 public:
  explicit Clerk(service::Mailbox& mailbox) : mailbox_(mailbox) {}
  /// Finishes what was posted.
  ~Clerk();

  /// What `work` throws is logged.
  void post(std::function<void()> work);
  /// What `work` throws breaks the promise. It is skipped if the promise has been dropped.
  kj::Promise<std::string> ask(std::function<std::string()> work);

 private:
  void serve();

  service::Mailbox& mailbox_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> waiting_;
  /// Only its own thread uses it.
  bool is_closing_ = false;
  std::thread thread_;
};

template <class Call>
kj::Promise<void> answer_with_json(Call call, kj::Promise<std::string> json) {
  return json.then([call](const std::string& text) mutable { call.getResults().setJson(wire::text(text)); });
}

}  // namespace rt::raylet
