// What the GPU back end does beside giving right answers: choosing a carrier, refusing, and failing.
#include "rig.hpp"

namespace rt::test {
namespace {

const std::string staged = "goes through host memory";

struct Rig : Sandbox, StandIns {
  /// The arguments are those of scenarios.cpp. The node has the four GPUs of `variables`.
  Result play(const Words& arguments) const {
    Result result =
        run(joined({program, "submit", SCENARIOS, "--unschedulable-grace", "0.2", "--"}, arguments),
            options(variables));
    CHECK_FALSE(contains(result.err, "the stand-in requires"));
    return result;
  }

  /// Checks that it ran to its end, and that no rank gave anything else.
  Result expect(const Words& arguments, const std::string& answer) const {
    Result result = play(arguments);
    INFO(result);
    CHECK(result.status == 0);
    CHECK(occurrences(result.out, answer) == std::stoul(arguments[1]));
    return result;
  }

  void expect_staging(const Words& arguments, const std::string& reason) const {
    const Result result = expect(arguments, ": [3 30][3 30]\n");
    INFO(result);
    CHECK(occurrences(result.err, staged) == 1);
    CHECK(contains(result.err, reason));
    CHECK(count("ncclCommInitRankConfig =lo") == 0);
  }

  std::string program = rt_program();
  Environment variables = [this] {
    Environment all = environment();
    all["CUDA_VISIBLE_DEVICES"] = "0,1,2,3";
    return all;
  }();
};

TEST_CASE_FIXTURE(Rig, "NCCL carries device memory, with one communicator and no copy to the host") {
  CHECK_FALSE(contains(expect({"sum", "3", "1"}, ": [6 60][6 60]\n").err, staged));
  CHECK(count("ncclCommInitRankConfig =lo") == 3);
  CHECK(count("ncclAllReduce 3") == 6);
  CHECK(count("download") == 0);
}

TEST_CASE_FIXTURE(Rig, "the user's choice of interface is kept") {
  variables["NCCL_SOCKET_IFNAME"] = "ib";
  expect({"sum", "2", "1"}, ": [3 30][3 30]\n");
  CHECK(count("ncclCommInitRankConfig ib") == 2);
}

TEST_CASE_FIXTURE(Rig, "nothing of CUDA or NCCL is loaded until a buffer is on a device") {
  expect({"loading", "2", "1"},
         ": [3]loaded:;[3]loaded: libcuda;[3 30]loaded: libcuda librt_cuda libnccl;\n");
}

TEST_CASE_FIXTURE(Rig, "a call waits for its buffer's stream, on any thread, and leaves no device current") {
  expect({"streams", "2", "1"}, ": [3 6 9]\n");
}

TEST_CASE_FIXTURE(Rig, "buffers may overlap in ways that NCCL does not allow") {
  CHECK(play({"overlaps", "2", "1"}).out == "0: [1 2][1 2][3]\n1: [10 20][1 2][300]\n");
  CHECK(count("download") == 0);
}

TEST_CASE_FIXTURE(Rig, "the kernels pack 300 buffers into one fp16 allreduce, whose mean does not overflow") {
  expect({"fused", "2", "1"}, ": 300 means, 300 untouched\n");
  CHECK(count("ncclAllReduce 2") == 2);
  CHECK(count("rt_narrow") == 6);
  CHECK(count("rt_widen") == 6);
}

TEST_CASE_FIXTURE(Rig,
                  "when a member moves to its other GPU, the communicator ends in order and another starts") {
  expect({"moving", "2", "2"}, ": [3 30][3 30][3 30]\n");
  CHECK(count("ncclCommInitRankConfig =lo") == 4);
  CHECK(count("ncclCommDestroy") == 2);
  CHECK(count("ncclCommAbort") == 0);
}

TEST_CASE_FIXTURE(Rig, "ranks that share a GPU go through the host, and say so once") {
  expect_staging({"sum", "2", "0.5"}, "ranks 0 and 1 share a GPU");
}

TEST_CASE_FIXTURE(Rig, "slices of one card count as sharing it") {
  variables["CUDA_VISIBLE_DEVICES"] = "MIG-a,MIG-b";
  expect_staging({"sum", "2", "1"}, "ranks 0 and 1 share a GPU");
}

TEST_CASE_FIXTURE(Rig, "without an NCCL that loads, calls go through the host") {
  write("broken/libnccl.so.2", "");
  variables["LD_LIBRARY_PATH"] = path("broken") + ":" STAND_IN_LIBRARIES;
  expect_staging({"sum", "2", "1"}, "rank 0 cannot use NCCL: " + path("broken/libnccl.so.2"));
}

TEST_CASE_FIXTURE(Rig, "if one member's NCCL is too old, all go through the host") {
  expect_staging({"sum", "2", "1", "1", "old"}, "rank 1 cannot use NCCL: it is older than 2.18.0");
}

TEST_CASE_FIXTURE(Rig, "host and device buffers may be mixed in one call") {
  const Result result = expect({"mixed", "3", "1"}, ": [6][1 2 3]\n");
  CHECK(occurrences(result.err, "some of its buffers are in host memory") == 1);
}

TEST_CASE_FIXTURE(Rig, "a message too large to buffer goes by NCCL, and its size is checked") {
  const Result result = play({"large messages", "3", "1"});
  INFO(result);
  CHECK(contains(result.out + result.err, "got [1 10][1 10][1 7]\n"));
  CHECK(occurrences(result.out, "rank 0 sent 16777217 float32, and rank 1 expects 5 float32") == 2);
  CHECK(count("ncclSend 3") == 2);
  CHECK(count("ncclRecv 3") == 2);
}

TEST_CASE_FIXTURE(Rig, "a send of 64 MiB from a device does not wait for the receiver") {
  CHECK(play({"exchange", "2", "1"}).out == "0: [2]\n1: [1]\n");
}

TEST_CASE_FIXTURE(Rig, "a send that waits long for its stream is not taken for a deadlock") {
  expect({"passing", "2", "1", "0", "slow"}, ": [1]\n");
}

TEST_CASE_FIXTURE(Rig, "a mistake in one member fails the call in all, with its cause") {
  expect({"two devices", "2", "2"}, "the buffers of one call are on GPUs 1 and 0");
  expect({"overrun", "2", "1"}, "a buffer of 12 bytes runs past the end of its memory on GPU 0");
  expect({"crowded", "2", "1"}, "cannot allocate 4 bytes of working space: out of memory");
}

TEST_CASE_FIXTURE(Rig, "calls that disagree never reach NCCL") {
  expect({"disagreeing", "2", "1"}, "the members disagree");
  CHECK(count("ncclAllReduce 2") == 2);
}

TEST_CASE_FIXTURE(Rig, "a member that dies inside NCCL is named by the others, who abort it") {
  for (const char* fault : {"die", "die joining"}) {
    const Result result = play({"sum", "3", "1", "1", fault});
    INFO(result);
    CHECK(contains(result.out, "1: dead\n"));
    CHECK(occurrences(result.out, "rank 1 died") == 2);
  }
  CHECK(count("ncclCommAbort") == 4);
}

TEST_CASE_FIXTURE(Rig, "an asynchronous error reaches every member, and after a reset NCCL works again") {
  const Result result = expect({"recovering", "3", "1", "2", "error"}, " then [6 60]\n");
  CHECK(occurrences(result.out, "NCCL cannot finish the call: unhandled system error") == 3);
  CHECK(count("ncclCommAbort") == 3);
  CHECK(count("ncclAllReduce 3") == 3);
}

TEST_CASE_FIXTURE(Rig, "an installation without the CUDA plugin refuses a device buffer") {
  namespace fs = std::filesystem;
  const fs::path prefix = fs::path(program).parent_path().parent_path();
  for (const std::string file :
       {"bin/rt", "lib/rt/rt-control", "lib/rt/rt-raylet", "lib/rt/rt-worker", "lib/rt/rt-dashboard",
        "lib/rt/rt-supervisor", "lib/rt/librt_api.so", "lib/rt/librt_collective.so"}) {
    fs::create_directories(fs::path(path(file)).parent_path());
    fs::copy_file(prefix / file, path(file));
  }
  program = path("bin/rt");
  expect({"sum", "2", "1"}, "built without the CUDA toolkit");
}

TEST_CASE_FIXTURE(Rig, "more ranks than GPUs is a refusal with both numbers, or sharing if they ask for it") {
  const Result refused = play({"sum", "5", "1"});
  INFO(refused);
  CHECK(refused.status != 0);
  CHECK(contains(refused.err, "5 bundles of 1 GPU"));
  CHECK(contains(refused.err, "has 4 GPUs"));
  expect({"sum", "5", "0.5"}, ": [15 150][15 150]\n");
}

TEST_CASE_FIXTURE(Rig, "members are placed by the GPU memory that the driver reports") {
  // It has devices of 16 and 80 GiB.
  std::filesystem::create_symlink(FAKE_NVML, path("libnvidia-ml.so.1"));
  variables = {{"LD_LIBRARY_PATH", path()}};
  CHECK(play({"visible", "2", "30GiB"}).out == "0: GPU-bbbb-2222\n1: GPU-bbbb-2222\n");
  CHECK(play({"visible", "2", "10GiB"}).out == "0: GPU-aaaa-1111\n1: GPU-bbbb-2222\n");
  const Result refused = play({"visible", "3", "30GiB"});
  INFO(refused);
  CHECK(refused.status != 0);
  CHECK(contains(refused.err, "GPU memory"));
}

}  // namespace
}  // namespace rt::test
