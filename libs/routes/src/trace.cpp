// A node is a process of the trace and a lane a thread. The critical paths are repeated in a process of their
// own.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "timeline.hpp"

namespace rt::routes {
namespace {

/// Viewers want a thread's number to be its own across processes, and keep 0 for the kernel.
constexpr int64_t first_lane_thread = 1'000'000;
constexpr int64_t critical_process = 100'000'000;

Json label(const char* what, int64_t process, int64_t thread, const std::string& name) {
  return Json::object()
      .set("ph", "M")
      .set("name", what)
      .set("pid", process)
      .set("tid", thread)
      .set("args", Json::object().set("name", name));
}

Json slice(const Span& span, int64_t origin_us, int64_t process, int64_t thread) {
  return Json::object()
      .set("ph", "X")
      .set("name", span.name)
      .set("cat", span.has_failed ? "failed" : "finished")
      .set("pid", process)
      .set("tid", thread)
      .set("ts", span.start_us - origin_us)
      .set("dur", span.end_us - span.start_us)
      .set("args", Json::object()
                       .set("id", span.id)
                       .set("job", span.job)
                       .set("waited_us", span.start_us - span.ready_us)
                       .set("critical", span.is_critical));
}

}  // namespace

Json trace_json(const Timeline& timeline) {
  Json::Array events;
  for (const auto& [node, name] : timeline.node_names) {
    if (std::ranges::count(timeline.lanes, node, &Lane::node) > 0)
      events.push_back(label("process_name", node, node, "node " + name));
  }
  int64_t thread = first_lane_thread;
  for (const Lane& lane : timeline.lanes)
    events.push_back(label("thread_name", lane.node, thread++, fmt::format("worker {}", lane.pid)));

  const auto first = std::ranges::min_element(timeline.spans, {}, &Span::start_us);
  const int64_t origin_us = timeline.spans.empty() ? 0 : first->start_us;
  std::set<int64_t> jobs;
  for (const Span& span : timeline.spans) {
    events.push_back(slice(span, origin_us, timeline.lanes[span.lane].node, first_lane_thread + span.lane));
    if (!span.is_critical) continue;
    events.push_back(slice(span, origin_us, critical_process, critical_process + span.job));
    jobs.insert(span.job);
  }
  if (!jobs.empty())
    events.push_back(label("process_name", critical_process, critical_process, "critical path"));
  for (const int64_t job : jobs)
    events.push_back(
        label("thread_name", critical_process, critical_process + job, fmt::format("job {}", job)));

  Json trace = Json::object();
  trace.set("traceEvents", std::move(events))
      .set("otherData",
           Json::object().set("origin_unix_us", origin_us).set("dropped_tasks", timeline.dropped));
  return trace;
}

}  // namespace rt::routes
