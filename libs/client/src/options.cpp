#include "options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "refs.hpp"

namespace rt::client {
namespace {

void require(bool condition, const char* problem) {
  if (!condition) throw Failure(problem);
}

Duration checked_timeout(const double* seconds) {
  constexpr double longest_seconds = 1e9;
  if (seconds == nullptr) return {};
  require(*seconds > 0, "`timeout` must be above 0");
  return std::max(Duration(1), from_seconds(std::min(*seconds, longest_seconds)));
}

ipc::CallOptions convert(const rt_options& options, Callee callee) {
  ipc::CallOptions call{.name = options.name,
                        .bundle = checked_bundle(*options.resources),
                        .priority = options.priority,
                        .timeout = checked_timeout(options.timeout_seconds)};
  if (options.retries != nullptr) call.retries = *options.retries;
  if (options.reservation != nullptr) call.reservation = options.reservation->id;
  call.reserved_bundle = static_cast<uint32_t>(std::min<size_t>(options.reserved_bundle, UINT32_MAX));

  for (const rt_label& label : std::span(options.labels, options.label_count))
    call.labels.push_back({label.key, label.value});
  if (*options.node != '\0') call.labels.push_back({std::string(node_name_label), options.node});
  std::ranges::sort(call.labels);
  call.spread = options.spread != 0;

  require(options.detached == 0 ||
              ((callee == Callee::actor || callee == Callee::reservation) && !call.name.empty()),
          "only an actor or a reservation with a `name` can be `detached`");
  require(!call.reservation || (call.labels.empty() && !call.spread),
          "a `placement` already settles the node");
  require(callee != Callee::method || (call.labels.empty() && !call.spread),
          "a method runs where its actor does");
  require(callee != Callee::reservation || (call.bundle == Bundle{} && !call.reservation && !call.spread),
          "its resources go in its bundles, and its layout in its strategy");
  if (call.name.size() > limits::name_bytes)
    throw Failure(fmt::format("`name` is over {} bytes", limits::name_bytes));
  require(call.retries.value_or(0) >= ipc::unlimited, "`retries` must be 0 or more, or rt::unlimited");
  require(options.restarts >= ipc::unlimited, "`restarts` must be 0 or more, or rt::unlimited");
  if (options.concurrency < 1 || options.concurrency > static_cast<int32_t>(limits::actor_concurrency)) {
    throw Failure(fmt::format("`concurrency` must be from 1 to {}", limits::actor_concurrency));
  }
  require(callee == Callee::actor || (options.restarts == 0 && options.concurrency == 1),
          "`restarts` and `concurrency` are set when an actor is spawned; a call has `retries`");
  require(
      callee != Callee::method || (call.bundle == Bundle{} && !call.reservation && call.priority == 0),
      "a method runs in order, on its actor's resources: set those and `priority` when the actor is spawned");
  return call;
}

}  // namespace

Bundle checked_bundle(const rt_resources& resources) {
  Bundle bundle{to_amount(resources.cpus, "`cpus`"), to_amount(resources.overhead_cpus, "`overhead_cpus`"),
                to_amount(resources.gpus, "`gpus`"), resources.memory_bytes, resources.gpu_memory_bytes};
  for (const rt_custom_resource& item : std::span(resources.custom, resources.custom_count)) {
    const std::string name = item.name;
    require(name != "CPU" && name != "GPU" && name != "memory",
            "use `cpus`, `gpus` and `memory`, not `resources`");
    if (const Amount amount = to_amount(item.amount, "`" + name + "`"))
      bundle.custom.push_back({name, amount});
  }
  std::ranges::sort(bundle.custom);
  if (const std::string flaw = bundle.flaw(); !flaw.empty()) throw Failure(flaw);
  return bundle;
}

ipc::CallOptions checked_options(const rt_options& options, Callee callee, const std::string& function) {
  try {
    return convert(options, callee);
  } catch (const Failure& failure) {
    throw Failure(fmt::format("cannot {}: {}",
                              callee == Callee::reservation ? "reserve" : "start `" + function + "`",
                              failure.what()));
  }
}

}  // namespace rt::client
