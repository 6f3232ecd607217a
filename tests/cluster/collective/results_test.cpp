#include <cmath>
#include <numeric>

#include "members.hpp"
#include "reference.hpp"

namespace {

using collective::Op;
using Floats = std::vector<float>;

std::string check_against_reference() { return reference::wrong_results(); }

TEST_CASE("every collective matches a serial reference, for 1 to 5 members") {
  for (int size = 1; size <= 5; ++size) {
    CAPTURE(size);
    CHECK(results_of<check_against_reference>(team_of(size)) == std::vector<std::string>(size));
  }
}

Floats sum_inexactly() {
  Floats all;
  for (const size_t count : {100, 100'000}) {
    Floats numbers(count);
    for (size_t i = 0; i < count; ++i)
      numbers[i] = std::sin(float(i + collective::rank())) * std::pow(10.F, collective::rank());
    collective::allreduce(numbers);
    all.insert(all.end(), numbers.begin(), numbers.end());
  }
  return all;
}

TEST_CASE("where rounding depends on the order, every member still gets the same bits, every time") {
  const auto team = team_of(5);
  const std::vector<Floats> sums = results_of<sum_inexactly>(team);
  CHECK(std::ranges::count(sums, sums[0]) == 5);
  CHECK(bool(results_of<sum_inexactly>(team) == sums));
}

std::vector<int> reduce_halves() {
  // 1, 2 and 3 in each format.
  std::array half{collective::Float16{std::array<uint16_t, 3>{0x3c00, 0x4000, 0x4200}[collective::rank()]}};
  std::array brain{collective::BFloat16{std::array<uint16_t, 3>{0x3f80, 0x4000, 0x4040}[collective::rank()]}};
  collective::allreduce(half);
  collective::allreduce(brain, Op::mean);
  // 40,000, of which fp16 cannot hold twice as much.
  std::array large{collective::Float16{0x78e2}};
  collective::reduce(large, 1, Op::mean);
  collective::allreduce_fused({});
  const float poisoned = collective::allreduce(collective::rank() == 1 ? NAN : 1.F, Op::min);
  return {half[0].bits, brain[0].bits, std::abs(large[0].bits - 0x78e2) <= 1, std::isnan(poisoned)};
}

TEST_CASE("16-bit floats are reduced as numbers, and a NaN in one member reaches all") {
  CHECK(results_of<reduce_halves>(team_of(3)) == std::vector(3, std::vector{0x4600, 0x4000, 1, 1}));
}

template <bool Fp16>
Floats fuse() {
  Floats first{1.0001F * (collective::rank() + 1), 60'000};
  Floats none;
  Floats last(3, -collective::rank());
  collective::allreduce_fused(std::vector<collective::Buffer>{first, none, last}, {.fp16 = Fp16});
  return {first[0], first[1], last[2]};
}

TEST_CASE("several buffers are averaged in one call, and as fp16 they lose digits but do not overflow") {
  const auto team = team_of(2);
  CHECK(results_of<fuse<false>>(team)[1] == Floats{(1.0001F + 2.0002F) / 2, 60'000, -0.5});
  CHECK(results_of<fuse<true>>(team)[1] == Floats{1.5, 60'000, -0.5});
}

Floats gradient_of(int rank, size_t count) {
  Floats gradient(count);
  for (size_t i = 0; i < count && rank != 3; ++i) gradient[i] = std::cos(float(i * (rank + 1)));
  return gradient;
}

Floats serial_adasum(int first, int span, int size, size_t count) {
  if (span == 1) return gradient_of(first, count);
  Floats a = serial_adasum(first, span / 2, size, count);
  if (first + span / 2 >= size) return a;
  const Floats b = serial_adasum(first + span / 2, span / 2, size, count);
  const auto dot = [](const Floats& x, const Floats& y) {
    return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
  };
  const auto weight = [&](const Floats& own) {
    return dot(own, own) > 0 ? 1 - dot(a, b) / (2 * dot(own, own)) : 1;
  };
  const double left = weight(a);
  const double right = weight(b);
  for (size_t i = 0; i < count; ++i) a[i] = left * a[i] + right * b[i];
  return a;
}

double adasum_error() {
  std::vector<Floats> layers;
  for (const size_t count : {3, 0, 1, 40}) layers.push_back(gradient_of(collective::rank(), count));
  collective::allreduce_fused(std::vector<collective::Buffer>(layers.begin(), layers.end()),
                              {.op = Op::adasum});
  double error = 0;
  for (const Floats& layer : layers) {
    const Floats wanted = serial_adasum(0, 8, collective::size(), layer.size());
    for (size_t i = 0; i < layer.size(); ++i) error += std::abs(layer[i] - wanted[i]);
  }
  return error;
}

TEST_CASE("Adasum joins each buffer by its own formula, also where a gradient is zero") {
  for (const int size : {1, 2, 3, 5}) {
    for (const double error : results_of<adasum_error>(team_of(size))) CHECK(error < 1e-4);
  }
}

rt::Async<Floats> overlap() {
  Floats first(100'000, 1);
  Floats second(1, collective::rank());
  const rt::Async<void> summed = collective::async::allreduce(first);
  const rt::Async<void> shared = collective::async::broadcast(second, 2);
  const float blocking = collective::allreduce(2.F);
  co_await rt::when_all(summed, shared);
  co_await collective::async::barrier();
  Floats results{first.back(), second[0], blocking};
  co_return results;
}

TEST_CASE("awaitable calls run in the order in which they were made, among blocking ones") {
  CHECK(results_of<overlap>(team_of(3)) == std::vector(3, Floats{3, 2, 6}));
}

int pass_large_message() {
  std::vector<char> bytes((64 << 20) + 1, char(collective::rank() + 1));
  collective::rank() == 0 ? collective::send(bytes, 1) : collective::receive(bytes, 0);
  return bytes.front() + bytes.back();
}

TEST_CASE("a message that is too large to buffer arrives") {
  CHECK(results_of<pass_large_message>(team_of(2)) == std::vector{2, 2});
}

/// Rank 1 takes its message only after rank 2 has taken the later one, for which the buffer has no room.
int scatter_past_the_buffer() {
  std::vector<char> bytes(40 << 20, char(collective::rank() + 1));
  std::array<int, 1> go{};
  if (collective::rank() == 0) {
    for (const int to : {1, 2}) collective::send(bytes, to);
    return 1;
  }
  if (collective::rank() == 1) collective::receive(go, 2);
  collective::receive(bytes, 0);
  if (collective::rank() == 2) collective::send(go, 1);
  return bytes.back();
}

TEST_CASE("one slow receiver does not hold up the messages to another") {
  CHECK(results_of<scatter_past_the_buffer>(team_of(3)) == std::vector(3, 1));
}

struct Whereabouts {
  std::string node;
  int local_rank = 0;
  int local_size = 0;
  std::vector<int> gathered;
};

Whereabouts whereabouts() {
  struct Tag {
    int rank;
    double spare;
  };
  const std::vector<Tag> mine(collective::rank(), Tag{collective::rank(), 0});
  std::vector<Tag> all(6);
  collective::allgather(mine, all, std::vector<size_t>{0, 1, 2, 3});
  Whereabouts found{rt::context().node, collective::local_rank(), collective::local_size()};
  for (const Tag& tag : all) found.gathered.push_back(tag.rank);
  return found;
}

TEST_CASE("members know their place on their node, and can gather plain structs") {
  const std::vector<Whereabouts> all = results_of<whereabouts>(team_of(4));
  std::map<std::string, int> seen;
  for (const Whereabouts& member : all) {
    CHECK(member.local_rank == seen[member.node]++);
    CHECK(member.local_size == std::ranges::count(all, member.node, &Whereabouts::node));
    CHECK(member.gathered == std::vector{1, 2, 2, 3, 3, 3});
  }
  CHECK(seen.size() == rt::nodes().size());
}

struct Seeded {
  Seeded() : seed(collective::allreduce(collective::rank() + 1)) {}
  int get() const { return seed; }
  int seed;
};

TEST_CASE("a constructor can make collective calls") {
  CHECK(rt::get(rt::spawn_group<Seeded>(3).call<&Seeded::get>(), 60s) == std::vector(3, 6));
}

}  // namespace
