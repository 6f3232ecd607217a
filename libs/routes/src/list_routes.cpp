// The routes that merge rows from all nodes.
#include <malloc.h>

#include <algorithm>
#include <array>

#include "base/limits.hpp"
#include "gather.hpp"
#include "handlers.hpp"
#include "timeline.hpp"

namespace rt::routes {
namespace {

/// Each node lists its tasks in this order, so a page of the whole needs no more than a page of each.
ptrdiff_t rank_of_task(const Json& task) {
  constexpr std::array<std::string_view, 4> order{"running", "pending", "failed", "finished"};
  return std::ranges::find(order, task["state"].text()) - order.begin();
}

ListQuery query_of(const Call& call, proto::ListKind kind) {
  const uint64_t rows = call.number("offset") + call.number("limit", limits::listed_rows);
  return {.kind = kind,
          .job = static_cast<uint32_t>(call.number("job")),
          .limit = static_cast<uint32_t>(std::min<uint64_t>(rows, limits::listed_rows)),
          .state = call.text("state"),
          .text = call.text("name"),
          .has_details = call.number("details") != 0};
}

/// Thousands of rows take tens of MiB on the way, which the allocator would keep for good.
kj::Promise<Response> giving_back_memory(kj::Promise<Response> answer) {
  return answer.then([](Response response) {
    ::malloc_trim(0);
    return response;
  });
}

kj::Promise<Response> with_timeline(Head& head, const Call& call, Json (*present)(const Timeline&)) {
  ListQuery query = query_of(call, proto::ListKind::SPANS);
  // A node lists failures first, so the latest of all may be anywhere in its list.
  const size_t limit = std::exchange(query.limit, limits::listed_rows);
  return gather(head, ask_list(query)).then([=](kj::Array<Heard> all) {
    Timeline timeline = make_timeline(rows_of(all), limit);
    timeline.dropped += sum_of(all, "dropped");
    for (const Heard& heard : all) timeline.node_names[heard.node["id"].integer()] = heard.name();
    Response response = gathered_response(present(timeline), all);
    response.headers[total_header] = std::to_string(timeline.spans.size());
    response.headers[dropped_header] = std::to_string(timeline.dropped);
    return response;
  });
}

}  // namespace

kj::Promise<Response> list(Head& head, const Call& call, proto::ListKind kind) {
  const ListQuery query = query_of(call, kind);
  auto answer =
      gather(head, ask_list(query)).then([query, offset = call.number("offset")](kj::Array<Heard> all) {
        Json::Array rows = rows_of(all);
        if (query.kind == proto::ListKind::TASKS) std::ranges::stable_sort(rows, {}, rank_of_task);
        rows.resize(std::min<size_t>(rows.size(), query.limit));
        rows.erase(rows.begin(), rows.begin() + static_cast<ptrdiff_t>(std::min(offset, rows.size())));
        Response response = gathered_response(std::move(rows), all);
        response.headers[total_header] = std::to_string(sum_of(all, "total"));
        response.headers[dropped_header] = std::to_string(sum_of(all, "dropped"));
        return response;
      });
  return giving_back_memory(kj::mv(answer));
}

kj::Promise<Response> functions(Head& head, const Call& call) {
  return gather(head, ask_list(query_of(call, proto::ListKind::FUNCTIONS))).then([](kj::Array<Heard> all) {
    return gathered_response(merge_functions(rows_of(all)), all);
  });
}

kj::Promise<Response> runs(Head& head, const Call&) {
  return gather(head, ask_runs(0)).then([](kj::Array<Heard> all) {
    Json::Array rows = rows_of(all);
    std::ranges::stable_sort(rows, std::greater(), [](const Json& run) { return run["job"].integer(); });
    return gathered_response(std::move(rows), all);
  });
}

kj::Promise<Response> timeline(Head& head, const Call& call) {
  return giving_back_memory(with_timeline(head, call, timeline_json));
}

kj::Promise<Response> trace(Head& head, const Call& call) {
  return giving_back_memory(with_timeline(head, call, trace_json));
}

}  // namespace rt::routes
