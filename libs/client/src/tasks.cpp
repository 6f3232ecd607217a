/// Submitting and cancelling calls.

#include <fmt/core.h>

#include <cstdio>

#include "base/text.hpp"
#include "encoding.hpp"
#include "functions.hpp"
#include "options.hpp"

namespace rt::client {
namespace {

constexpr Duration stall_notice_after = 10s;

void await_budget(Session& session, Lock& lock) {
  const auto has_room = [&] { return session.spent_bytes <= session.assignment.submit_budget_bytes; };
  if (has_room()) return;
  static bool has_said_so = false;
  if (!has_said_so &&
      !session.block(lock, Clock::now() + stall_notice_after, Waiting::for_budget, has_room)) {
    has_said_so = true;
    fmt::print(stderr,
               "rt: submitting waits until earlier calls finish: they fill the --submit-budget of {}\n",
               format_bytes(session.assignment.submit_budget_bytes));
  }
  session.block(lock, never, Waiting::for_budget, has_room);
}

}  // namespace
}  // namespace rt::client

using namespace rt;
using namespace rt::client;

rt_status rt_submit(const rt_function* function, rt_ref* actor, const rt_options* options,
                    rt_source arguments, rt_ref** result) {
  return guarded([&] {
    Session& session = Session::current();
    ipc::Submit submit{.function = function->key, .actor = actor != nullptr ? actor->id : ObjectId{}};
    if (options != nullptr) {
      submit.options =
          checked_options(*options, actor != nullptr ? Callee::method : Callee::task, function->name);
    }
    Encoded encoded(session, arguments, Encoded::Role::arguments);

    Lock lock = session.lock();
    await_budget(session, lock);
    submit.id = session.mint(lock);
    submit.arguments = encoded.take_arguments(lock);
    session.spent_bytes += submit.arguments.charge();
    define(session, *function);
    session.connection.send(submit);
    *result = session.refs.add(submit.id);
  });
}

rt_status rt_next(rt_ref* stream, rt_ref** item) {
  return guarded([&] {
    Session& session = Session::current();
    Lock lock = session.lock();
    const ObjectId id = session.mint(lock);
    session.connection.send(ipc::Next{id, stream->id});
    *item = session.refs.add(id);
  });
}

rt_status rt_cancel(rt_ref* ref) {
  return guarded([&] {
    Session& session = Session::current();
    const Lock lock = session.lock();
    session.connection.send(ipc::Cancel{ref->id});
  });
}
