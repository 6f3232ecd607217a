// A job that checks every collective on device memory, in groups of 1 to 5 members with a GPU each, or as
// many as the cluster has. It prints a line for each size.
#include <cstring>

#include "cluster/collective/reference.hpp"
#include "device_array.hpp"

namespace {

namespace collective = rt::collective;
using collective::Op;

template <class T>
struct DeviceStore : DeviceArray<T> {
  explicit DeviceStore(const std::vector<T>& numbers) : DeviceArray<T>(numbers) {}
  collective::Buffer buffer() const { return {this->data(), this->size()}; }
};

/// Whether a fused allreduce of three pieces gives the same bits on the device and on the host.
template <class T>
bool is_as_on_host(std::vector<T> numbers, collective::Fusion fusion) {
  const DeviceArray<T> there(numbers);
  for (T* first : {numbers.data(), there.data()}) {
    const std::array<collective::Buffer, 3> pieces{{{first, 1}, {first, 0}, {first + 2, numbers.size() - 2}}};
    collective::allreduce_fused(pieces, fusion);
  }
  return std::memcmp(there.read().data(), numbers.data(), numbers.size() * sizeof(T)) == 0;
}

struct Member {
  std::string check() {
    std::string wrong = reference::wrong_results<DeviceStore>();
    // NCCL has its own calls for equal blocks.
    reference::Checker<float, DeviceStore>(60, wrong).check_all({Op::sum, Op::mean});
    const int rank = collective::rank();
    // Every size divides them, so that no order of adding rounds.
    const std::vector<float> floats{60.F * rank, 1, -120, 60.F * (rank % 2), 0};
    const auto signed_ones = [&]<class Half>(Half one) {
      return std::vector(5, rank % 2 == 0 ? one : Half{uint16_t(one.bits | 0x8000)});
    };
    for (const Op op : {Op::sum, Op::mean, Op::min, Op::max, Op::adasum}) {
      const std::array same{is_as_on_host(floats, {.op = op}),
                            is_as_on_host(floats, {.op = op, .fp16 = true}),
                            is_as_on_host(signed_ones(collective::Float16{0x3c00}), {.op = op}),
                            is_as_on_host(signed_ones(collective::BFloat16{0x3f80}), {.op = op})};
      if (std::ranges::count(same, false) > 0)
        wrong += "fused allreduce (op " + std::to_string(int(op)) + ")\n";
    }
    return wrong;
  }
};

}  // namespace

int main() {
  double gpus = 0;
  for (const auto& node : rt::nodes()) gpus += node.total.gpus.value_or(0);
  for (int size = 1; size <= 5 && size <= gpus; ++size) {
    const auto team = rt::with({.gpus = 1, .spread = true}).spawn_group<Member>(size);
    std::string wrong;
    for (const std::string& lines : rt::get(team.call<&Member::check>())) wrong += lines;
    std::printf("%d: %s\n", size, wrong.empty() ? "right" : wrong.c_str());
  }
}
