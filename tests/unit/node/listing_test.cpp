#include "base/text.hpp"
#include "rig.hpp"

namespace rt::test {
namespace {

using node::Listing;

template <class T>
T cell(const node::Row& row, std::string_view column) {
  const auto found = std::ranges::find_if(row, [&](const auto& each) { return each.first == column; });
  REQUIRE(found != row.end());
  return std::get<T>(found->second);
}

node::Row row_of(const Rig& rig, Listing kind, ObjectId id) {
  const node::Page page =
      rig.node().list({.kind = kind, .limit = 10, .text = to_string(id), .has_details = true});
  REQUIRE(page.rows.size() == 1);
  return page.rows[0];
}

std::string detail_of(const Rig& rig, ObjectId id) {
  return cell<std::string>(row_of(rig, Listing::tasks, id), "detail");
}

TEST_CASE("a pending task says which argument or resource it waits for, and behind whom") {
  Rig rig;
  const ObjectId first = rig.submit();
  rig.submit();
  const ObjectId third = rig.submit();
  const ObjectId fourth = rig.submit();
  const ObjectId dependent = rig.submit({&first, 1});
  rig.dispatch();
  CHECK(detail_of(rig, third) == "waits for 1 CPU, held by 2 `f` tasks");
  CHECK(detail_of(rig, fourth) ==
        "waits for 1 CPU, held by 2 `f` tasks, behind `f` (" + to_string(third) + ")");
  CHECK(detail_of(rig, dependent) == "waits for argument `f` (" + to_string(first) + ")");

  const node::Page pending = rig.node().list({.limit = 2, .state = "pending"});
  CHECK(pending.total == 3);
  REQUIRE(pending.rows.size() == 2);
  CHECK(cell<std::string>(pending.rows[1], "id") == to_string(fourth));
  const node::Row counts = rig.node().list({.kind = Listing::functions, .limit = 1}).rows.at(0);
  CHECK(cell<int64_t>(counts, "running") == 2);
  CHECK(cell<int64_t>(counts, "pending") == 3);
  CHECK(cell<int64_t>(rig.node().list({.kind = Listing::demands, .limit = 1}).rows.at(0), "count") == 2);
}

TEST_CASE("counts stay exact and a cause stays listed when the history overflows") {
  Rig rig;
  rig.outcome = {.fault = FaultKind::task_error, .data = as_bytes("the cause\nand its trace")};
  const ObjectId cause = rig.submit();
  for (int i = 0; i < 3000; ++i) rig.submit({&cause, 1});
  rig.finish_all();
  rig.outcome = {};
  rig.round(25'000, {}, false);

  const node::Row counts = rig.node().list({.kind = Listing::functions, .limit = 1}).rows.at(0);
  CHECK(cell<int64_t>(counts, "finished") == 25'000);
  CHECK(cell<int64_t>(counts, "failed") == 3001);
  CHECK(cell<std::string>(counts, "error") == "the cause\nand its trace");
  const node::Page page = rig.node().list({.limit = 1});
  CHECK(cell<std::string>(page.rows.at(0), "id") == to_string(cause));
  CHECK(page.total == 11'001);
  CHECK(page.dropped == 17'000);
}

TEST_CASE("a task whose worker dies is listed with the time that its last attempt ran") {
  Rig rig;
  const ObjectId doomed = rig.submit();
  for (const Duration attempt : {1s, 1s, 1s, 7s}) {
    rig.dispatch();
    rig.crash_workers_after(attempt);
  }
  const node::Row row = row_of(rig, Listing::tasks, doomed);
  CHECK(cell<std::string>(row, "state") == "failed");
  CHECK(cell<double>(row, "seconds") == 7);
}

TEST_CASE("a span names the argument that came last, wherever that stands among them") {
  Rig rig;
  const ObjectId early = rig.submit();
  const ObjectId late = rig.submit({&early, 1});
  const ObjectId joined = rig.submit(std::array{early, late, early});
  rig.finish_all();
  CHECK(cell<std::string>(row_of(rig, Listing::spans, joined), "after") == to_string(late));
}

}  // namespace
}  // namespace rt::test
