#include "async_call.hpp"

namespace rt::client {

std::shared_ptr<AsyncCall> AsyncCall::begin(Session& session, const rt_promise& promise,
                                            Arguments arguments) {
  const auto call = std::make_shared<AsyncCall>(session, promise, std::move(arguments));
  return call->until_settled_ = call;
}

AsyncCall::AsyncCall(Session& session, const rt_promise& promise, Arguments arguments)
    : promise{.ticket = promise.ticket, .started = promise.started, .async = this},
      session_(session),
      name_(promise.name),
      arguments_(std::move(arguments)) {
  this->promise.name = name_;
}

AsyncCall::~AsyncCall() {
  arguments_.decoded.reset();
  for (const ipc::RequestId lease : leases_) rt_close(lease);
}

void AsyncCall::on_answered() {
  has_answered_ = true;
  if (alarm_count == 0 || arguments_.in_arena.empty()) return;
  Lock lock = session_.lock();
  for (const ObjectId id : arguments_.in_arena) {
    arguments_.fetched.emplace_back(session_.adopt(id));
    session_.connection.send(ipc::Pin{leases_.emplace_back(session_.new_request()), id});
  }
  for (const ipc::RequestId lease : leases_) session_.await_answer(lock, lease);
}

}  // namespace rt::client

void rt_allow_reentry() {
  if (rt::client::current_call != nullptr) rt::client::current_call->is_reentrant = true;
}
