/// What a job can learn of its surroundings, and tell them.

#include <cstring>

#include "base/text.hpp"
#include "executor.hpp"
#include "per_thread.hpp"
#include "session.hpp"

namespace rt::client {
namespace {

/// Borrows the names from `bundle`, and keeps them in `custom`.
rt_resources to_plain(const Bundle& bundle, std::vector<rt_custom_resource>& custom) {
  for (const CustomAmount& item : bundle.custom) custom.push_back({item.name.c_str(), to_units(item.amount)});
  return {sizeof(rt_resources),  to_units(bundle.cpus), to_units(bundle.overhead_cpus),
          to_units(bundle.gpus), bundle.memory_bytes,   bundle.gpu_memory_bytes,
          custom.data(),         custom.size()};
}

}  // namespace
}  // namespace rt::client

using namespace rt;
using namespace rt::client;

rt_status rt_get_context(rt_context* context) {
  return guarded([&] {
    auto& [activity, gpu_ids] = per_thread<std::pair<Activity, std::vector<const char*>>>();
    Session& session = Session::current();
    const ipc::Assign& assignment = session.assignment;
    const Lock lock = session.lock();
    activity = current_activity();
    gpu_ids.clear();
    for (const std::string& id : assignment.gpu_ids) gpu_ids.push_back(id.c_str());
    const rt_context whole{.size = std::min(context->size, sizeof(rt_context)),
                           .job = number(assignment.job),
                           .is_driver = assignment.is_driver ? 1 : 0,
                           .node = assignment.node_name.c_str(),
                           .function = activity.function.c_str(),
                           .attempt = activity.attempt,
                           .rank = activity.actor.rank,
                           .group_size = activity.actor.group_size,
                           .threads = assignment.threads,
                           .gpu_ids = gpu_ids.data(),
                           .gpu_count = gpu_ids.size()};
    std::memcpy(context, &whole, whole.size);
  });
}

static rt_status visit_nodes(ipc::Ask::For which, void (*visit)(void*, const rt_node*), void* context) {
  return guarded([&] {
    Session& session = Session::current();
    Lock lock = session.lock();
    const ipc::Answer answer = session.ask(lock, ipc::Ask{.what = which});
    lock.unlock();
    for (const ipc::NodeResources& node : answer.nodes) {
      std::vector<rt_custom_resource> total_custom;
      std::vector<rt_custom_resource> free_custom;
      const rt_resources total = to_plain(node.total, total_custom);
      const rt_resources free = to_plain(node.free, free_custom);
      std::vector<rt_label> labels;
      labels.reserve(node.labels.size());
      for (const Label& label : node.labels) labels.push_back({label.key.c_str(), label.value.c_str()});
      const rt_node plain{sizeof(rt_node), node.name.c_str(), &total, &free, labels.data(), labels.size()};
      visit(context, &plain);
    }
  });
}

rt_status rt_nodes(void (*visit)(void*, const rt_node*), void* context) {
  return visit_nodes(ipc::Ask::For::nodes, visit, context);
}

rt_status rt_future_nodes(void (*visit)(void*, const rt_node*), void* context) {
  return visit_nodes(ipc::Ask::For::future_nodes, visit, context);
}

rt_status rt_publish(const void* record, size_t size) {
  return guarded([&] {
    if (size > limits::mib)
      throw Failure("a record of " + format_bytes(size) + " is over the limit of 1 MiB");
    Session& session = Session::current();
    const Lock lock = session.lock();
    session.connection.send(ipc::Publish{{static_cast<const char*>(record), size}});
  });
}
