#pragma once

#include <kj/async.h>

#include "base/failure.hpp"
#include "staff.hpp"
#include "wire/convert.hpp"

namespace rt::raylet {

/// The result of `work`, which runs on the disk's thread after all that was sent there before.
inline kj::Promise<std::string> off_thread(Staff& staff, std::function<std::string()> work) {
  auto pair = kj::newPromiseAndFulfiller<std::string>();
  const auto result = std::make_shared<std::string>();
  // The other thread may be the last to let go of the callback, so that must own nothing of KJ's.
  const auto waiter = std::make_shared<kj::PromiseFulfiller<std::string>*>(pair.fulfiller.get());
  staff.on_disk([result, work = std::move(work)] { *result = work(); },
                [result, waiter](const std::string& error) {
                  if (*waiter == nullptr) return;
                  if (error.empty()) return (*waiter)->fulfill(std::move(*result));
                  (*waiter)->rejectIfThrows([&] { throw Failure(error); });
                });
  return pair.promise.attach(kj::mv(pair.fulfiller), kj::defer([waiter] { *waiter = nullptr; }));
}

template <class Call>
kj::Promise<void> answer_with_json(Call call, kj::Promise<std::string> json) {
  return json.then([call](const std::string& text) mutable { call.getResults().setJson(wire::text(text)); });
}

}  // namespace rt::raylet
