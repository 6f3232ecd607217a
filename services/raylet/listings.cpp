#include "listings.hpp"

#include "base/failure.hpp"
#include "base/json.hpp"
#include "base/limits.hpp"

namespace rt::raylet {
namespace {

constexpr size_t short_list_rows = 200;

node::Listing listing_of(proto::ListKind kind) {
  switch (kind) {
    case proto::ListKind::TASKS: return node::Listing::tasks;
    case proto::ListKind::ACTORS: return node::Listing::actors;
    case proto::ListKind::GROUPS: return node::Listing::groups;
    case proto::ListKind::OBJECTS: return node::Listing::objects;
    case proto::ListKind::FUNCTIONS: return node::Listing::functions;
    case proto::ListKind::SPANS: return node::Listing::spans;
    case proto::ListKind::DEMANDS: return node::Listing::demands;
  }
  throw Failure("this raylet cannot list that");
}

/// Row by row, so that a long list is never a tree in memory.
std::string to_json(const std::vector<node::Row>& rows) {
  std::string text = "[";
  for (const node::Row& row : rows) {
    Json object = Json::object();
    for (const auto& column : row)
      std::visit([&](const auto& cell) { object.set(column.first, cell); }, column.second);
    text.append(text.size() > 1 ? "," : "").append(object.dump());
  }
  return text + "]";
}

/// Constant until the date is set, so that a task has the same times in every answer.
Duration clock_offset() {
  static Duration kept{};
  const Duration now = std::chrono::system_clock::now().time_since_epoch() - Clock::now().time_since_epoch();
  if (std::chrono::abs(now - kept) > 10ms) kept = now;
  return kept;
}

}  // namespace

kj::Promise<void> answer_list(const node::Node& node, Clerk& clerk, ListCall call) {
  const auto params = call.getParams();
  const auto page =
      std::make_shared<const node::Page>(node.list({.kind = listing_of(params.getKind()),
                                                    .job = JobId{params.getJob()},
                                                    .limit = std::min(params.getLimit(), limits::listed_rows),
                                                    .state = wire::read(params.getState()),
                                                    .text = wire::read(params.getText()),
                                                    .has_details = params.getDetails(),
                                                    .clock_offset = clock_offset()}));
  call.getResults().setTotal(page->total);
  call.getResults().setDropped(page->dropped);
  const auto write = [page] { return to_json(page->rows); };
  return answer_with_json(call, page->rows.size() <= short_list_rows ? write() : clerk.ask(write));
}

}  // namespace rt::raylet
