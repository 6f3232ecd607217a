#include "head.hpp"

namespace rt::control {
namespace {

/// Two jobs on one node, of which the first has named an actor.
struct Named : Head {
  Named() { REQUIRE(claim("counter", first) == first.id); }

  /// Whoever has the name afterwards.
  ObjectId holder(const talk::Question& question) {
    return ask<talk::Named>(node, question).holder.value_or(talk::Holder{}).id;
  }
  ObjectId claim(const std::string& name, const talk::Holder& claimant) {
    return holder(talk::Claim{name, claimant});
  }
  ObjectId find(const std::string& name) { return holder(talk::Find{name}); }

  Owner node = add_node();
  talk::Holder first{{node, 1}, "Counter", add_job(node)};
  talk::Holder second{{node, 2}, "Other", add_job(node)};
};

TEST_CASE_FIXTURE(Named, "a claim on a taken name gives its holder") {
  CHECK(claim("counter", second) == first.id);
  CHECK(claim("counter", first) == first.id);
  CHECK_FALSE(find("another"));
}

TEST_CASE_FIXTURE(Named, "a restarted control store keeps the names that it had answered for") {
  const Ticket lost = send(NodeAsks{node, talk::Claim{"late", second}});
  CHECK_FALSE(answers.contains(send(NodeAsks{node, talk::Find{"late"}})));
  restart();
  CHECK_FALSE(answers.contains(lost));
  CHECK_FALSE(find("late"));
  CHECK(ask<talk::Named>(node, talk::Find{"counter"}).holder.value().class_name == "Counter");
  finish(first.job);
  CHECK(disk.names.empty());
}

TEST_CASE_FIXTURE(Named, "only its holder releases a name") {
  holder(talk::Release{"counter", second.id});
  CHECK(find("counter") == first.id);
  holder(talk::Release{"counter", first.id});
  CHECK(claim("counter", second) == second.id);
}

TEST_CASE_FIXTURE(Named, "a name ends with its job, which cannot claim it again") {
  finish(second.job);
  CHECK(find("counter"));
  finish(first.job);
  CHECK_FALSE(find("counter"));
  CHECK_FALSE(claim("counter", first));
}

TEST_CASE_FIXTURE(Named, "a name ends with its actor's node, even if its job runs on another") {
  const Owner other = add_node("other");
  CHECK(claim("remote", {{other, 1}, "Counter", first.job}));
  leave(other);
  CHECK_FALSE(find("remote"));
  CHECK(find("counter"));
}

TEST_CASE_FIXTURE(Named, "an empty or overlong name goes to nobody") {
  CHECK_FALSE(claim("", second));
  CHECK_FALSE(claim(std::string(limits::name_bytes + 1, 'x'), second));
}

TEST_CASE_FIXTURE(Named, "a detached holder gets one job of its own, which outlives its creator") {
  const Owner other = add_node("other");
  const talk::Claim detaching{"service", {{other, 1}, "Service", add_job(node, "own code")}, true};
  const auto job_of_claim = [&] { return ask<talk::Named>(other, detaching).holder.value().job; };
  const JobId own = job_of_claim();
  CHECK((job(own).detached && job(own).owner == other && job(own).library_hash == "hash of own code"));

  // After a lost link, both a claim and the release that followed it are repeated.
  holder(talk::Release{"service", detaching.holder.id});
  CHECK(job_of_claim() == own);
  finish(detaching.holder.job);
  ask(DeleteJob{detaching.holder.job});
  restart();
  CHECK(job_of_claim() == own);
  CHECK(job_ids().size() == 3);
  CHECK(libraries.contains("hash of own code"));
  finish(own);
  CHECK_FALSE(find("service"));
}

TEST_CASE_FIXTURE(Named, "a detaching claim that loses makes no job") {
  CHECK(holder(talk::Claim{"counter", second, true}) == first.id);
  CHECK(job_ids().size() == 2);
}

}  // namespace
}  // namespace rt::control
