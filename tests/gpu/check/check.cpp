// Runs rt's two GPU plugins on whatever the driver shows. It exits with 77 if that is nothing.
#include <dlfcn.h>

#include <cmath>
#include <cstdio>
#include <future>
#include <string>
#include <vector>

#include "loading.hpp"
#include "pointers.hpp"
#include "poll.hpp"

using namespace rt::collective;
using namespace rt::collective::device;
using namespace std::chrono_literals;

namespace {

void expect(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error("it is not true that " + what);
  std::printf("ok: %s\n", what.c_str());
}

template <class Action>
bool throws(const Action& action) {
  try {
    action();
    return false;
  } catch (const std::runtime_error&) {
    return true;
  }
}

int count_devices() {
  void* driver = ::dlopen("libcuda.so.1", RTLD_NOW);
  if (driver == nullptr) return 0;
  const auto start = reinterpret_cast<int (*)(unsigned)>(::dlsym(driver, "cuInit"));
  const auto count = reinterpret_cast<int (*)(int*)>(::dlsym(driver, "cuDeviceGetCount"));
  int devices = 0;
  return start(0) == 0 && count(&devices) == 0 ? devices : 0;
}

/// A device with two buffers.
struct Bench {
  static constexpr size_t bytes = 16 << 20;

  explicit Bench(int ordinal) : gpu(cuda_plugin().open(ordinal)) {
    gpu->load_kernels();
    a = gpu->scratch(2 * bytes);
    b = static_cast<char*>(a) + bytes;
  }

  template <class T>
  void put(const std::vector<T>& values, void* to) {
    gpu->follow(nullptr);
    gpu->upload(values.data(), to, values.size() * sizeof(T));
  }

  template <class T>
  std::vector<T> get(const void* from, size_t count) {
    std::vector<T> values(count);
    gpu->download(from, values.data(), count * sizeof(T));
    if (!poll_until([&] { return gpu->is_idle(); }, 60s)) throw std::runtime_error("the stream is stuck");
    return values;
  }

  /// From `a` to `b`.
  template <class To, class From>
  std::vector<To> through(Kernel kernel, Type type, int divisor, const std::vector<From>& values) {
    put(values, a);
    gpu->launch(kernel, std::array{Segment{a, b, values.size()}}, type, divisor);
    return get<To>(b, values.size());
  }

  std::shared_ptr<Gpu> gpu;
  void* a;
  void* b;
};

template <class T>
std::vector<T> ramp(size_t count, int first) {
  std::vector<T> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<T>(first + static_cast<int64_t>(i % 251));
  return values;
}

void check_pointers(const Bench& bench) {
  const int local = 0;
  expect(locate(bench.b, Bench::bytes) == 0, "device memory is told by its pointer");
  expect(locate(&local, sizeof local) == on_host, "host memory is told by its pointer");
}

template <class T>
bool divides(Bench& bench, size_t count) {
  const std::vector<T> values = ramp<T>(count, -100);
  std::vector<T> expected = values;
  for (T& value : expected) value /= 3;
  return bench.through<T>(Kernel::scale, type_of<T>(), 3, values) == expected;
}

template <class... Numbers>
void check_scaling(Bench& bench) {
  expect((divides<Numbers>(bench, 1) && ...) && (divides<Numbers>(bench, 1025) && ...),
         "scaling gives the host's quotients in every type");
  expect(divides<float>(bench, 1'100'003), "scaling covers more elements than the largest grid has threads");
}

void check_packing(Bench& bench) {
  // More than one launch takes, of the lengths 0, 1, 2 and so on, with gaps between them.
  constexpr size_t pieces = 300;
  const std::vector<float> spread = ramp<float>(pieces * pieces, 1);
  std::vector<float> expected;
  std::vector<Segment> segments;
  for (size_t i = 0; i < pieces; ++i) {
    segments.push_back(
        {static_cast<float*>(bench.a) + i * pieces, static_cast<float*>(bench.b) + expected.size(), i});
    expected.insert(expected.end(), &spread[i * pieces], &spread[i * pieces + i]);
  }
  expected.push_back(-1);
  bench.put(spread, bench.a);
  bench.put(std::vector<float>(expected.size(), -1), bench.b);
  bench.gpu->launch(Kernel::scale, segments, Type::float32, 1);
  expect(bench.get<float>(bench.b, expected.size()) == expected,
         "packing joins 300 pieces, and writes no more");
}

void check_halves(Bench& bench) {
  using Bits = std::vector<uint16_t>;
  using Floats = std::vector<float>;
  // The last four: the largest half, an overflow, the least half, and a tie that goes to the even neighbour.
  const Floats wide{2, -5, 0, 131008, 131040, 0x1p-23F, 4098};
  const Bits halves{0x3c00, 0xc100, 0, 0x7bff, 0x7c00, 0x0001, 0x6800};
  expect(bench.through<uint16_t>(Kernel::narrow, Type::float16, 2, wide) == halves,
         "narrowing divides, and then rounds to the nearest float16");
  expect(bench.through<float>(Kernel::widen, Type::float16, 1, halves) ==
             Floats{1, -2.5, 0, 65504, INFINITY, 0x1p-24F, 2048},
         "widening a float16 is exact");
  expect(bench.through<uint16_t>(Kernel::scale, Type::float16, 2, Bits{0x4000}) == Bits{0x3c00} &&
             bench.through<uint16_t>(Kernel::scale, Type::bfloat16, 2, Bits{0x4000}) == Bits{0x3f80},
         "both kinds of half scale");
}

void check_one_rank(Bench& bench) {
  const auto comm = nccl_plugin().open(bench.gpu);
  comm->join(nccl_plugin().new_id(), 0, 1);
  auto run = [&, first = 0](const std::vector<Kind>& kinds) mutable {
    const std::vector<float> values = ramp<float>(1001, ++first);
    std::vector<Transfer> transfers;
    transfers.reserve(kinds.size());
    for (const Kind kind : kinds) transfers.push_back({kind, bench.a, bench.b, values.size(), Type::float32});
    bench.put(values, bench.a);
    comm->enqueue(transfers);
    comm->finish();
    return bench.get<float>(bench.b, values.size()) == values;
  };
  expect(run({Kind::allreduce}) && run({Kind::broadcast}) && run({Kind::reduce}) && run({Kind::allgather}) &&
             run({Kind::reduce_scatter}) && run({Kind::send, Kind::receive}),
         "each of NCCL's calls gives one rank its own input");
  comm->abort();
  comm->await_abort();
  expect(throws([&] { run({Kind::allreduce}); }), "an aborted communicator refuses calls");
}

void check_ranks(int size) {
  const UniqueId id = nccl_plugin().new_id();
  const auto sums = [&](int rank) {
    Bench bench(rank);
    const auto comm = nccl_plugin().open(bench.gpu);
    comm->join(id, rank, size);
    bench.put(std::vector<int32_t>(1001, rank + 1), bench.a);
    comm->enqueue(std::array{Transfer{Kind::allreduce, bench.a, bench.a, 1001, Type::int32}});
    comm->finish();
    return bench.get<int32_t>(bench.a, 1001) == std::vector<int32_t>(1001, size * (size + 1) / 2);
  };
  std::vector<std::future<bool>> ranks(size);
  for (int rank = 0; rank < size; ++rank) ranks[rank] = std::async(std::launch::async, sums, rank);
  expect(std::ranges::all_of(ranks, [](auto& rank) { return rank.get(); }),
         "an allreduce sums over " + std::to_string(size) + " GPUs");
}

}  // namespace

int main() try {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const int devices = count_devices();
  if (devices == 0) {
    std::puts("SKIPPED: the checks of the kernels and of NCCL, since the driver shows no GPU");
    return 77;
  }
  Bench bench(0);
  check_pointers(bench);
  check_scaling<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t, float, double>(
      bench);
  check_packing(bench);
  check_halves(bench);
  check_one_rank(bench);
  devices > 1 ? check_ranks(devices) : void(std::puts("SKIPPED: several ranks, since there is one GPU"));
  return 0;
} catch (const std::exception& error) {
  std::printf("error: %s\n", error.what());
  return 1;
}
