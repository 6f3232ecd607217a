// /metrics. A job's series have the label `rt_job`, since Prometheus keeps `job` for itself.
#include <algorithm>
#include <set>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "exposition.hpp"
#include "gather.hpp"
#include "handlers.hpp"
#include "views.hpp"

namespace rt::routes {
namespace {

using Labels = Exposition::Labels;

/// As long as a raylet keeps an ended job's own metrics.
constexpr int64_t afterlife_ms = 300'000;

void add_resources(Exposition& out, const std::string& node, const Json& status) {
  const auto add = [&](const std::string& resource, const Json& total, const Json& free) {
    const Labels labels{{"node", node}, {"resource", resource}};
    out.gauge("rt_resource_capacity", "What the node can grant.", labels, total.number());
    out.gauge("rt_resource_granted", "What tasks, actors and reservations hold.", labels,
              total.number() - (free.is_null() ? 0 : free.number()));
  };
  const std::set<std::string> built_in{"cpus", "gpus", "memory_bytes"};
  for (const std::string& name : built_in) add(name, status["total"][name], status["free"][name]);
  for (const auto& [name, total] : status["total"]["resources"].members())
    add(built_in.contains(name) ? "custom:" + name : name, total, status["free"]["resources"][name]);
}

void add_node(Exposition& out, const Heard& heard) {
  const Labels node{{"node", heard.name()}};
  out.gauge("rt_node_up", "Whether the live node answered this scrape.", node, heard.is_silent() ? 0 : 1);
  if (heard.is_silent()) return;
  const Json& status = heard.answer;
  const Json& load = status["load"];
  const Json& store = status["store"];
  const auto gauge = [&](const char* name, const char* help, const Json& value) {
    out.gauge(name, help, node, value.number());
  };
  add_resources(out, heard.name(), status);
  gauge("rt_node_system_cpus", "CPUs kept for rt's services.", status["system_cpus"]);
  gauge("rt_node_overhead_cpus", "CPUs that are granted but kept idle.", status["overhead_cpus"]);
  gauge("rt_node_busy_cpus", "CPUs at work in the latest sample.", load["busy_cpus"]);
  gauge("rt_node_memory_used_bytes", "Memory in use, without cached files.", load["memory_used_bytes"]);
  gauge("rt_node_memory_limit_bytes", "The memory of the host or cgroup.", load["memory_limit_bytes"]);
  gauge("rt_node_workers", "Drivers, task workers and actors.", status["workers"]);
  gauge("rt_store_used_bytes", "Objects in memory.", store["used_bytes"]);
  gauge("rt_store_capacity_bytes", "The size of the object store.", store["capacity_bytes"]);
  gauge("rt_store_spilled_bytes", "Objects on disk.", store["spilled_bytes"]);
  out.counter("rt_store_sent_bytes_total", "Objects sent to other nodes.", node,
              store["sent_bytes"].number());
  if (load["gpu_memory_bytes"].integer() == 0) return;
  gauge("rt_node_busy_gpus", "GPUs at work in the latest sample.", load["busy_gpus"]);
  gauge("rt_node_gpu_memory_used_bytes", "GPU memory in use.", load["gpu_memory_used_bytes"]);
  gauge("rt_node_gpu_memory_limit_bytes", "The memory of all GPUs.", load["gpu_memory_bytes"]);
}

void add_states(Exposition& out, const char* name, const char* help, const std::vector<std::string>& states,
                const Json::Array& records) {
  for (const std::string& state : states) {
    const auto count =
        std::ranges::count_if(records, [&](const Json& each) { return each["state"].text() == state; });
    out.gauge(name, help, {{"state", state}}, static_cast<double>(count));
  }
}

void add_nodes(Exposition& out, Everyone all) {
  Json::Array nodes;
  for (const Heard& heard : all) {
    nodes.push_back(heard.node);
    if (heard.is_alive()) add_node(out, heard);
  }
  add_states(out, "rt_nodes", "Nodes by state.", {"alive", "draining", "dead"}, nodes);
}

/// By the node that submitted them, since a sum would fall, and so seem reset, when a node is silent or
/// leaves.
void add_function(Exposition& out, const std::string& node, const Json& row) {
  const Labels labels{
      {"rt_job", std::to_string(row["job"].integer())}, {"function", row["function"].text()}, {"node", node}};
  const auto with_state = [&](const char* state) {
    return Labels{labels[0], labels[1], labels[2], {"state", state}};
  };
  for (const char* state : {"pending", "running"})
    out.gauge("rt_tasks", "Tasks and calls that have not ended.", with_state(state), row[state].number());
  for (const char* state : {"finished", "failed"})
    out.counter("rt_tasks_ended_total", "Tasks and calls that have ended.", with_state(state),
                row[state].number());
  out.counter("rt_task_retries_total", "Attempts after the first.", labels, row["retried"].number());
  out.counter("rt_task_run_seconds_total", "How long ended tasks ran.", labels, row["seconds"].number());
}

void add_jobs(Exposition& out, const Json& jobs, Everyone all) {
  add_states(out, "rt_jobs", "Jobs in the history by state.",
             {"queued", "running", "succeeded", "failed", "stopped"}, jobs.items());
  std::set<int64_t> recent;
  for (const Json& job : jobs.items()) {
    if (job["ended_ms"].is_null() || job["ended_ms"].integer() + afterlife_ms > unix_time_ms())
      recent.insert(job["id"].integer());
  }
  for (const Heard& heard : all) {
    if (heard.answer.is_null()) continue;
    for (const Json& row : merge_functions(heard.answer["rows"].items())) {
      if (recent.contains(row["job"].integer())) add_function(out, heard.name(), row);
    }
  }
}

void add_own_metric(Exposition& out, proto::Metric::Reader metric) {
  const std::string name = wire::read(metric.getName());
  const std::string given_help = wire::read(metric.getHelp());
  const std::string help = trim(given_help).empty() ? "A job's own metric." : given_help;
  const std::vector<std::string> words = wire::read(metric.getLabels());
  Labels labels{{"rt_job", std::to_string(metric.getJob())}};
  for (size_t i = 0; i + 1 < words.size(); i += 2) labels.emplace_back(words[i], words[i + 1]);
  const auto numbers = [](capnp::List<double>::Reader list) {
    std::vector<double> copy(list.size());
    for (size_t i = 0; i < copy.size(); ++i) copy[i] = list[i];
    return copy;
  };
  switch (metric.getKind()) {
    case proto::Metric::Kind::COUNTER: return out.counter(name, help, labels, metric.getValue());
    case proto::Metric::Kind::GAUGE: return out.gauge(name, help, labels, metric.getValue());
    case proto::Metric::Kind::HISTOGRAM:
      return out.histogram(name, help, labels, numbers(metric.getBounds()), numbers(metric.getBuckets()),
                           metric.getValue());
  }
}

kj::Promise<void> gather_jobs(Head& head, const std::shared_ptr<Exposition>& out) {
  auto ask = head.control().listJobsRequest();
  ask.setLimit(limits::listed_rows);
  return ask.send().then([&head, out](auto&& reply) {
    return gather(head, ask_list({.kind = proto::ListKind::FUNCTIONS, .limit = limits::listed_rows}))
        .then([out, jobs = view_all(reply.getJobs())](kj::Array<Heard> all) { add_jobs(*out, jobs, all); });
  });
}

kj::Promise<void> gather_own_metrics(Head& head, const std::shared_ptr<Exposition>& out) {
  const auto ask = [out](proto::Raylet::Client raylet) {
    return raylet.metricsRequest().send().then([out](auto&& reply) {
      for (auto metric : reply.getMetrics()) add_own_metric(*out, metric);
      return Json();
    });
  };
  return gather(head, ask).ignoreResult();
}

}  // namespace

kj::Promise<Response> metrics(Head& head, const Call&) {
  const auto out = std::make_shared<Exposition>();
  out->gauge("rt_build_info", "The version of rt.", {{"version", RT_VERSION}}, 1);
  auto nodes = gather(head, ask_status).then([out](kj::Array<Heard> all) { add_nodes(*out, all); });
  return kj::joinPromises(kj::arr(kj::mv(nodes), gather_jobs(head, out), gather_own_metrics(head, out)))
      .then([out] {
        return Response{.content_type = "text/plain; version=0.0.4; charset=utf-8", .body = out->text()};
      });
}

}  // namespace rt::routes
