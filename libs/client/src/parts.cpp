/// The parts of rt that load on demand, and what they need of the client.

#include <dlfcn.h>
#include <fmt/core.h>

#include "client/member.hpp"
#include "executor.hpp"
#include "session.hpp"

namespace rt::client {

std::optional<process::Membership> process::membership() {
  Session& session = Session::current();
  const Lock lock = session.lock();
  const Activity activity = current_activity();
  if (!activity.is_actor) return std::nullopt;
  const ipc::Assign& assignment = session.assignment;
  return Membership{activity.actor, assignment.node_name, assignment.node_address,
                    !assignment.gpu_ids.empty()};
}

std::optional<ipc::Roll> process::sign_roll(const ipc::Entry& entry, Duration patience) {
  Session& session = Session::current();
  Lock lock = session.lock();
  const ipc::RequestId request = patience > Duration::zero() ? session.new_request() : 0;
  session.connection.send(ipc::Sign{request, entry});
  if (request == 0) return std::nullopt;
  const std::optional<ipc::Answer> answer =
      session.await_answer_until(lock, request, Clock::now() + patience);
  lock.unlock();
  if (!answer) return std::nullopt;
  if (answer->message.empty()) throw Failure("this actor has ended, so it can make no more collective calls");
  return ipc::from_bytes<ipc::Roll>(answer->message);
}

}  // namespace rt::client

rt_status rt_load_part(const char* name, const void** table) {
  return rt::client::guarded([&] {
    Dl_info own{};
    ::dladdr(reinterpret_cast<void*>(&rt_load_part), &own);
    const std::string path = own.dli_fname;
    const std::string file = fmt::format("{}librt_{}.so", path.substr(0, path.rfind('/') + 1), name);
    void* library = ::dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    *table = library != nullptr ? ::dlsym(library, "rt_part") : nullptr;
    if (*table == nullptr) {
      throw rt::Failure(
          fmt::format("cannot load rt's {} library: {}\n  install rt on this node again", name, ::dlerror()));
    }
  });
}
