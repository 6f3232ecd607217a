#include <numeric>
#include <rt/capnp.hpp>

#include "sample.capnp.h"
#include "support.hpp"

namespace {

using Numbers = std::vector<int64_t>;
constexpr size_t mib = 1 << 20;

Numbers mebibytes(size_t count) { return Numbers(count * mib / sizeof(int64_t), 1); }
int64_t total(std::span<const int64_t> numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), int64_t{0});
}
void scribble(std::span<const int64_t> numbers) { *const_cast<volatile int64_t*>(numbers.data()) = 5; }

struct Parcel {
  std::string label;
  std::map<std::string, rt::Ref<int>> parts;
};
int open_parcel(const Parcel& parcel) { return rt::get(parcel.parts.at(parcel.label)); }
Parcel pack() { return {"b", {{"a", rt::put(1)}, {"b", rt::remote<same<int>>(2)}}}; }

size_t length_of_all(const std::string& a, const std::string& b, const std::string& c, const std::string& d,
                     const std::string& e, const std::string& f, const std::string& g, const std::string& h,
                     const std::string& i, const std::string& j, const std::string& k, const std::string& l) {
  return (a + b + c + d + e + f + g + h + i + j + k + l).size();
}

rt::Message<Sample> renamed(rt::Message<Sample> sample) {
  sample.builder().setName("after");
  return sample;
}

}  // namespace

TEST_CASE("values of every size near the limits between stack, ring and arena arrive whole") {
  for (const size_t size : {0, 1, 1000, 1016, 1017, 65'000, 70'000, 102'392, 102'393, 300'000, 5'000'000}) {
    std::string text(size, ' ');
    std::iota(text.begin(), text.end(), static_cast<char>(size));
    CHECK(rt::get(rt::remote<same<std::string>>(text)) == text);
    CHECK(rt::get(rt::remote<same<std::string>>(rt::put(text))) == text);
  }
}

TEST_CASE("inline arguments that outgrow a ring together still arrive") {
  const auto x = rt::put(std::string(100'000, 'x'));
  CHECK(rt::get(rt::remote<length_of_all>(x, x, x, x, x, x, x, x, x, x, x, x)) == 1'200'000);
}

TEST_CASE("refs travel inside values, and keep what they name") {
  CHECK(rt::get(rt::remote<open_parcel>(rt::remote<pack>())) == 2);
  CHECK(rt::get(rt::get(rt::remote<pack>()).parts.at("a")) == 1);
}

TEST_CASE("a large value is read in place, and cannot be written") {
  const auto ref = rt::put(mebibytes(8));
  const rt::View<int64_t> first = rt::view(ref);
  CHECK(first.data() == rt::view(ref).data());
  CHECK(rt::get(rt::remote<total>(ref)) == mib);
  CHECK_HAS(failure_of<rt::WorkerCrashed>(rt::with({.retries = 0}).remote<scribble>(ref)), "SIGSEGV");
  CHECK(rt::view(ref)[0] == 1);
}

TEST_CASE("a view keeps its object after the ref is gone") {
  const rt::View<int64_t> view = rt::view(rt::put(mebibytes(8)));
  rt::get(rt::put(Numbers(mib, 9)));
  CHECK(total(view) == mib);
}

TEST_CASE("objects are freed with their last holder, so ten stores' worth can pass through") {
  for (int i = 0; i < 16; ++i) {
    const auto nested = rt::put(std::vector{rt::put(mebibytes(20))});
    CHECK(rt::get(rt::remote<total>(rt::remote<mebibytes>(20))) == 20 * mib / 8);
  }
}

TEST_CASE("a value that the store cannot take is a typed error, for a put and for a result") {
  CHECK_HAS(message_of<rt::OutOfMemory>([] { rt::put(mebibytes(65)); }), "--object-store-memory");
  CHECK_HAS(failure_of<rt::OutOfMemory>(rt::remote<mebibytes>(65)), "`mebibytes`");
  const auto pinned = rt::view(rt::put(mebibytes(40)));
  CHECK_THROWS_AS(rt::put(mebibytes(40)), rt::OutOfMemory);
}

TEST_CASE("a job puts and reads back four times the store's size") {
  std::vector<rt::Ref<Numbers>> refs(32);
  for (size_t i = 0; i < refs.size(); ++i) refs[i] = rt::put(Numbers(mib, static_cast<int64_t>(i)));
  std::vector<rt::Ref<int64_t>> totals;
  totals.reserve(refs.size());
  for (const auto& ref : refs) totals.push_back(rt::remote<total>(rt::remote<same<Numbers>>(ref)));
  for (size_t i = 0; i < refs.size(); ++i) {
    CHECK((rt::get(refs[i]) == Numbers(mib, static_cast<int64_t>(i))));
    CHECK(rt::get(totals[i]) == i * mib);
  }
}

TEST_CASE("a Cap'n Proto message is a value") {
  rt::Message<Sample> sample;
  sample.builder().setName("before");
  sample.builder().initValues(100'000).set(99'999, 7);
  const rt::Message<Sample> result = rt::get(rt::remote<renamed>(sample));
  CHECK(std::string(result.reader().getName()) == "after");
  CHECK(result.reader().getValues()[99'999] == 7);
}
