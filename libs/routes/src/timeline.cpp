#include "timeline.hpp"

#include <algorithm>
#include <unordered_map>

namespace rt::routes {
namespace {

using Worker = std::pair<int64_t, int64_t>;

Span span_of(const Json& row) {
  const int64_t start_us = row["start_us"].integer();
  const int64_t ready_us = row["ready_us"].integer();
  return {.id = row["id"].text(),
          .name = row["name"].text(),
          .after = row["after"].text(),
          .job = row["job"].integer(),
          .has_failed = row["state"].text() == "failed",
          .ready_us = ready_us == 0 ? start_us : std::min(ready_us, start_us),
          .start_us = start_us,
          .end_us = row["end_us"].integer()};
}

void add_lanes(Timeline& timeline, Worker worker, std::vector<Span> spans) {
  std::ranges::sort(spans, {}, [](const Span& span) { return std::pair(span.start_us, span.end_us); });
  std::vector<int64_t> busy_until;
  for (Span& span : spans) {
    const auto free = std::ranges::find_if(busy_until, [&](int64_t end) { return end <= span.start_us; });
    const size_t index = free - busy_until.begin();
    busy_until.resize(std::max(busy_until.size(), index + 1));
    busy_until[index] = span.end_us;
    span.lane = timeline.lanes.size() + index;
  }
  timeline.lanes.insert(timeline.lanes.end(), busy_until.size(), {worker.first, worker.second});
  std::ranges::stable_sort(spans, {}, &Span::lane);
  std::ranges::move(spans, std::back_inserter(timeline.spans));
}

/// Goes back from the job's last task, through the argument that was ready last. A driver that waits for one
/// stage before it submits the next leaves no such link, so where the job had no task at all, the path goes
/// on from the last task before the gap.
void mark_critical_path(std::vector<Span*> spans) {
  std::ranges::stable_sort(spans, {}, &Span::ready_us);
  std::unordered_map<std::string_view, Span*> by_id;
  std::unordered_map<const Span*, Span*> gates;
  Span* last = nullptr;
  Span* gate = nullptr;
  for (Span* span : spans) {
    if (last != nullptr && span->ready_us >= last->end_us) gate = last;
    gates[span] = gate;
    by_id[span->id] = span;
    if (last == nullptr || span->end_us > last->end_us) last = span;
  }
  for (Span* span = last; span != nullptr && !std::exchange(span->is_critical, true);) {
    const auto argument = by_id.find(span->after);
    gate = gates[span];
    const bool is_later =
        argument != by_id.end() && (gate == nullptr || argument->second->end_us >= gate->end_us);
    span = is_later ? argument->second : gate;
  }
}

}  // namespace

Timeline make_timeline(const Json::Array& rows, size_t limit) {
  std::vector<std::pair<Worker, Span>> latest;
  latest.reserve(rows.size());
  for (const Json& row : rows)
    latest.emplace_back(Worker{row["worker_node"].integer(), row["pid"].integer()}, span_of(row));
  std::ranges::sort(latest, std::greater(), [](const auto& each) { return each.second.end_us; });
  latest.resize(std::min(latest.size(), limit));

  Timeline timeline{.dropped = std::ssize(rows) - std::ssize(latest)};
  std::map<Worker, std::vector<Span>> by_worker;
  for (auto& [worker, span] : latest) by_worker[worker].push_back(std::move(span));
  for (auto& [worker, spans] : by_worker) add_lanes(timeline, worker, std::move(spans));

  std::map<int64_t, std::vector<Span*>> by_job;
  for (Span& span : timeline.spans) by_job[span.job].push_back(&span);
  for (auto& [job, spans] : by_job) mark_critical_path(std::move(spans));
  return timeline;
}

Json timeline_json(const Timeline& timeline) {
  Json::Array lanes;
  for (const Lane& lane : timeline.lanes) {
    const auto name = timeline.node_names.find(lane.node);
    lanes.emplace_back(Json::object())
        .set("node", name != timeline.node_names.end() ? name->second : std::to_string(lane.node))
        .set("pid", lane.pid);
  }
  Json::Array spans;
  for (const Span& span : timeline.spans) {
    spans.emplace_back(Json::object())
        .set("id", span.id)
        .set("job", span.job)
        .set("name", span.name)
        .set("lane", span.lane)
        .set("ready_us", span.ready_us)
        .set("start_us", span.start_us)
        .set("end_us", span.end_us)
        .set("failed", span.has_failed)
        .set("critical", span.is_critical);
  }
  Json json = Json::object().set("dropped", timeline.dropped);
  json.set("lanes", std::move(lanes)).set("spans", std::move(spans));
  return json;
}

}  // namespace rt::routes
