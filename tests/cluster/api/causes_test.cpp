// Built jobs tell some causes by the words of an error, so the runtime must keep those words.
#include "common/causes.hpp"

#include "support.hpp"

namespace {

namespace common = rt::common;

int refuse(bool for_memory) {
  if (for_memory) throw std::bad_alloc();
  throw std::runtime_error("no (such): row\nand more");
}

struct Fragile {
  explicit Fragile(bool is_sound) {
    if (!is_sound) throw std::runtime_error("cracked");
  }
  int die() { return std::raise(SIGKILL); }
};

template <class Check>
void check_error_of(const rt::Ref<int>& ref, Check check) {
  try {
    rt::get(ref, 60s);
    FAIL("nothing was thrown");
  } catch (const rt::Error& error) {
    const std::string message = error.what();
    INFO(message);
    CHECK_FALSE(common::is_loss_of_node(error));
    check(error);
  }
}

}  // namespace

TEST_CASE("what a task or a constructor threw can be read back from the error") {
  check_error_of(rt::remote<refuse>(false), [](const rt::Error& error) {
    CHECK(common::reason_in(error) == "no (such): row");
    CHECK(common::own_words(error).starts_with("no (such): row\n"));
    CHECK_FALSE(common::is_for_want_of_memory(error));
  });
  check_error_of(rt::remote<refuse>(true),
                 [](const rt::Error& error) { CHECK(common::is_for_want_of_memory(error)); });
  check_error_of(rt::spawn<Fragile>(false).call<&Fragile::die>(), [](const rt::Error& error) {
    CHECK(common::was_thrown(error));
    CHECK(common::reason_in(error) == "cracked");
    CHECK_FALSE(common::was_killed(error));
  });
}

TEST_CASE("an actor that was killed is told from one that threw") {
  check_error_of(rt::spawn<Fragile>(true).call<&Fragile::die>(), [](const rt::Error& error) {
    CHECK(common::was_killed(error));
    CHECK_FALSE(common::was_thrown(error));
    CHECK(common::reason_in(error) == common::first_line(error.what()));
  });
}
