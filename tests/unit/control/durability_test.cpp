#include "head.hpp"

namespace rt::control {
namespace {

TEST_CASE_FIXTURE(Head, "each start raises the epoch and keeps the cluster's id") {
  const auto first = ask<ClusterRecord>(Describe{});
  restart();
  const auto second = ask<ClusterRecord>(Describe{});
  CHECK(first.epoch == 1);
  CHECK(second.epoch == 2);
  CHECK(second.cluster_id == first.cluster_id);
}

TEST_CASE_FIXTURE(Head, "neither a write nor a read that could see it is answered before the sync") {
  const Ticket write = send(job_request(add_node()));
  const Ticket read = send(ListJobs{10});
  CHECK_FALSE(answers.contains(write));
  CHECK_FALSE(answers.contains(read));
  sync();
  CHECK(answers.contains(write));
  CHECK(answers.contains(read));
}

TEST_CASE_FIXTURE(Head, "a read with nothing on its way to the disk is answered at once") {
  CHECK(answers.contains(send(ListNodes{})));
  CHECK_FALSE(unsynced);
}

TEST_CASE_FIXTURE(Head, "the writes that come during one sync share the next") {
  const Owner node = add_node();
  const size_t before = syncs;
  send(job_request(node));
  Ticket last{};
  for (int i = 0; i < 50; ++i) last = send(job_request(node));
  sync();
  CHECK_FALSE(answers.contains(last));
  sync();
  CHECK(answers.contains(last));
  settle();
  CHECK(syncs - before == 2);
}

TEST_CASE_FIXTURE(Head, "a crash keeps every job that was answered") {
  const Owner node = add_node();
  const JobId kept = add_job(node);
  const Ticket lost = send(job_request(node));
  restart();
  CHECK_FALSE(answers.contains(lost));
  CHECK(job_ids() == std::vector{kept});
}

}  // namespace
}  // namespace rt::control
