// A job: `SCENARIO MEMBERS GPUS_EACH [RANK FAULT]`. It prints a line for each rank, with what the scenario
// gave there or why it failed. FAULT is the stand-in's, in that rank.
#include <fstream>
#include <map>
#include <rt/collective.hpp>
#include <rt/collective/async.hpp>
#include <sstream>

#include "device_array.hpp"

namespace {

namespace all = rt::collective;
using Floats = std::vector<float>;
using Array = DeviceArray<float>;

all::Buffer whole(const Array& array) { return {array.data(), array.size()}; }

/// 1 in rank 0, 2 in rank 1, and so on.
float own() { return static_cast<float>(all::rank() + 1); }

std::string text_of(const Floats& values) {
  std::ostringstream text;
  for (const float value : values) text << " " << value;
  return "[" + text.str().substr(values.empty() ? 0 : 1) + "]";
}

std::string sum_on(int ordinal) {
  const Array numbers({own(), 10 * own()}, ordinal);
  all::allreduce(whole(numbers));
  return text_of(numbers.read());
}

std::string sum_twice() { return sum_on(0) + sum_on(0); }

std::string loaded() {
  std::ostringstream maps;
  maps << std::ifstream("/proc/self/maps").rdbuf();
  std::string names;
  for (const std::string name : {"libcuda", "librt_cuda", "libnccl"})
    names += maps.str().find("/" + name + ".so") != std::string::npos ? " " + name : "";
  return "loaded:" + names + ";";
}

std::string loading() {
  std::string text = text_of({all::allreduce(own())});
  text += loaded();
  const Array unused({0});
  text += text_of({all::allreduce(own())});
  text += loaded();
  text += sum_on(0);
  return text + loaded();
}

std::string mixed() {
  const Array there({own()});
  Floats here{own()};
  all::allreduce(all::rank() == 0 ? all::Buffer(here) : whole(there));
  const Array gathered{Floats(all::size())};
  all::allgather(Floats{own()}, whole(gathered));
  return text_of(all::rank() == 0 ? here : there.read()) + text_of(gathered.read());
}

std::string streams() {
  CUstream stream = nullptr;
  {
    const OnDevice current(0);
    RT_DRIVER(cuStreamCreateWithPriority, &stream, CU_STREAM_NON_BLOCKING, 0);
  }
  const Array first({own()}, 0, stream);
  all::allreduce(whole(first).on(stream));
  const Array second({2 * own()}, 0, stream);
  const Array third({3 * own()});
  const auto early = all::async::allreduce(whole(second).on(stream));
  rt::get(all::async::allreduce(whole(third).on(CU_STREAM_PER_THREAD)));
  CUcontext left = nullptr;
  RT_DRIVER(cuCtxGetCurrent, &left);
  return text_of({first.read()[0], second.read()[0], third.read()[0]}) + (left != nullptr ? " current" : "");
}

std::string overlaps() {
  const Array swapped({own(), 10 * own()});
  all::all_to_all(whole(swapped), whole(swapped));
  const Array gathered({own(), 0});
  all::allgather({gathered.data(), 1}, whole(gathered));
  const Array scattered({own(), 10 * own(), 100 * own()});
  all::reduce_scatter(whole(scattered), {scattered.data(), all::rank() == 0 ? 2U : 1U});
  return text_of(swapped.read()) + text_of(gathered.read()) + text_of({scattered.read()[0]});
}

/// Of more buffers than one launch takes, whose sum is past the largest fp16.
std::string fused() {
  const Array numbers(Floats(600, 20480 * own()));
  std::vector<all::Buffer> every_other;
  for (size_t i = 0; i < numbers.size(); i += 2) every_other.emplace_back(numbers.data() + i, 1);
  all::allreduce_fused(every_other, {.op = all::Op::mean, .fp16 = true});
  const Floats result = numbers.read();
  return std::to_string(std::ranges::count(result, 30720)) + " means, " +
         std::to_string(std::ranges::count(result, 20480 * own())) + " untouched";
}

std::string moving() {
  std::string text = sum_on(0);
  text += sum_on(all::rank() == 1 ? 1 : 0);
  return text + sum_on(all::rank() == 1 ? 1 : 0);
}

std::string two_devices() {
  const Array mine({own()}, all::rank());
  const Array gathered({0, 0}, 0);
  all::allgather(whole(mine), whole(gathered));
  return "gathered";
}

std::string overrun() {
  const Array numbers({1, 2});
  all::allreduce({numbers.data(), 3});
  return "reduced";
}

std::string disagreeing() {
  sum_on(0);
  const Array numbers(Floats(2 + all::rank()));
  all::allreduce(whole(numbers));
  return "reduced";
}

std::string recovering() {
  std::string text;
  try {
    text = sum_on(0);
  } catch (const rt::CollectiveError& error) {
    text = error.what();
  }
  ::unsetenv("STAND_IN_FAULT");
  all::reset();
  return text + " then " + sum_on(0);
}

std::string crowded() {
  const Array numbers({1, 2});
  ::setenv("STAND_IN_FAULT", all::rank() == 1 ? "full" : "", 1);
  all::allreduce_fused(std::array{whole(numbers)}, {.fp16 = true});
  return "reduced";
}

constexpr size_t most_buffered_floats = (64 << 20) / sizeof(float);

/// Device to device, device to host, host to device, and then one of the wrong size.
std::string large_messages() {
  sum_on(0);
  // It never aborts its communicator, which must hold up nobody.
  if (all::rank() == 2) return "idle";
  Floats here(most_buffered_floats + 1, own());
  here.back() = 10 * own();
  const Array there(here);
  const auto ends = [](const Floats& values) { return text_of({values.front(), values.back()}); };
  if (all::rank() == 0) {
    all::send(whole(there), 1);
    all::send(whole(there), 1);
    here.back() = 7;
    all::send(here, 1);
    all::send(whole(there), 1);
    return "sent";
  }
  all::receive(whole(there), 0);
  all::receive(here, 0);
  std::string text = ends(there.read()) + ends(here);
  all::receive(whole(there), 0);
  std::printf("got %s\n", (text + ends(there.read())).c_str());
  all::receive({there.data(), 5}, 0);
  return "received";
}

/// Both send first, as much as may be buffered.
std::string exchange() {
  sum_on(0);
  const Array numbers(Floats(most_buffered_floats, own()));
  all::send(whole(numbers), 1 - all::rank());
  all::receive(whole(numbers), 1 - all::rank());
  return text_of({numbers.read().back()});
}

std::string passing() {
  const Array number({own()});
  all::rank() == 0 ? all::send(whole(number), 1) : all::receive(whole(number), 0);
  return text_of(number.read());
}

std::string visible() { return std::getenv("CUDA_VISIBLE_DEVICES"); }

struct Member {
  std::string run(const std::string& scenario, int faulty_rank, const std::string& fault) {
    const std::map<std::string, std::string (*)()> scenarios{{"sum", sum_twice},
                                                             {"loading", loading},
                                                             {"mixed", mixed},
                                                             {"streams", streams},
                                                             {"overlaps", overlaps},
                                                             {"fused", fused},
                                                             {"moving", moving},
                                                             {"two devices", two_devices},
                                                             {"overrun", overrun},
                                                             {"disagreeing", disagreeing},
                                                             {"recovering", recovering},
                                                             {"crowded", crowded},
                                                             {"large messages", large_messages},
                                                             {"exchange", exchange},
                                                             {"passing", passing},
                                                             {"visible", visible}};
    if (rt::context().rank == faulty_rank) ::setenv("STAND_IN_FAULT", fault.c_str(), 1);
    try {
      return scenarios.at(scenario)();
    } catch (const rt::CollectiveError& error) {
      return error.what();
    }
  }
};

}  // namespace

/// GPUS_EACH may end in GiB, and is then GPU memory.
int main(int argc, char** argv) {
  const std::string each = argv[3];
  rt::Options options;
  each.ends_with("GiB") ? void(options.gpu_memory = std::stol(each) << 30)
                        : void(options.gpus = std::stod(each));
  const auto team = rt::with(options).spawn_group<Member>(std::stoi(argv[2]));
  int rank = 0;
  for (const auto& outcome : team.call<&Member::run>(std::string(argv[1]), argc > 4 ? std::stoi(argv[4]) : -1,
                                                     std::string(argc > 4 ? argv[5] : ""))) {
    try {
      std::printf("%d: %s\n", rank, rt::get(outcome).c_str());
    } catch (const rt::ActorDied&) {
      std::printf("%d: dead\n", rank);
    }
    ++rank;
  }
}
