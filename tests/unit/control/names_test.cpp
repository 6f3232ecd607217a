#include "head.hpp"

namespace rt::control {
namespace {

/// Two jobs on one node, of which the first has named an actor.
struct Named : Head {
  Named() { REQUIRE(ask<NameHolder>(ClaimName{"counter", first}) == first); }

  Owner node = add_node();
  NameHolder first{{node, 1}, "Counter", add_job(node)};
  NameHolder second{{node, 2}, "Other", add_job(node)};
};

TEST_CASE_FIXTURE(Named, "a claim on a taken name gives its holder") {
  CHECK(ask<NameHolder>(ClaimName{"counter", second}) == first);
  CHECK(ask<NameHolder>(ClaimName{"counter", first}) == first);
  CHECK(ask<NameHolder>(FindName{"counter"}) == first);
  ask<Nothing>(FindName{"another"});
}

TEST_CASE_FIXTURE(Named, "only its holder releases a name") {
  ask(ReleaseName{"counter", second.actor});
  ask<NameHolder>(FindName{"counter"});
  ask(ReleaseName{"counter", first.actor});
  CHECK(ask<NameHolder>(ClaimName{"counter", second}) == second);
}

TEST_CASE_FIXTURE(Named, "a name ends with its job, which cannot claim it again") {
  finish(second.job);
  ask<NameHolder>(FindName{"counter"});
  finish(first.job);
  ask<Nothing>(FindName{"counter"});
  ask<Refused>(ClaimName{"counter", first});
}

TEST_CASE_FIXTURE(Named, "a name ends with its actor's node, even if its job runs on another") {
  const Owner other = add_node("other");
  ask<NameHolder>(ClaimName{"remote", {{other, 1}, "Counter", first.job}});
  step(NodeLost{other});
  ask<Nothing>(FindName{"remote"});
  ask<NameHolder>(FindName{"counter"});
}

TEST_CASE_FIXTURE(Named, "an empty or overlong name is refused") {
  ask<Refused>(ClaimName{"", second});
  ask<Refused>(ClaimName{std::string(limits::name_bytes + 1, 'x'), second});
}

}  // namespace
}  // namespace rt::control
