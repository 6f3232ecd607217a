// Every collective against the serial reference, through the NCCL back end on the stand-ins.
#include "rig.hpp"
#include "support/hosts.hpp"

namespace rt::test {
namespace {

void check_carried(const Result& result, const StandIns& stand_ins, const std::string& interface) {
  INFO(result);
  CHECK(result.status == 0);
  CHECK(result.out == "1: right\n2: right\n3: right\n4: right\n5: right\n");
  CHECK(stand_ins.count("ncclCommInitRankConfig " + interface) == 1 + 2 + 3 + 4 + 5);
  for (size_t size = 1; size <= 5; ++size) {
    for (const std::string call :
         {"AllReduce", "Broadcast", "Reduce", "AllGather", "ReduceScatter", "Send", "Recv"}) {
      CAPTURE(call);
      CHECK(stand_ins.count("nccl" + call + " " + std::to_string(size)) >= size);
    }
  }
  // Any other call that NCCL had not carried would have added a reason.
  CHECK(occurrences(result.err, "goes through host memory") ==
        occurrences(result.err, "NCCL cannot reduce 16-bit integers") +
            occurrences(result.err, "NCCL has no Adasum"));
  CHECK(contains(result.err, "NCCL has no Adasum"));
}

TEST_CASE_FIXTURE(Sandbox, "every collective on device memory matches the reference, on one node") {
  const StandIns stand_ins;
  check_carried(rt({"submit", RESULTS, "--num-gpus", "5"}, stand_ins.environment(), 300s), stand_ins, "=lo");
}

TEST_CASE_FIXTURE(Network, "it does across hosts too, and NCCL is given the interface that each joined by" *
                               doctest::skip(!may_make_hosts())) {
  const StandIns stand_ins;
  const Words flags{"--num-cpus", "1", "--num-gpus", "2", "--object-store-memory", "64MiB"};
  const Host& head = add_host("head");
  head.node().start(joined({"--head", "--listen", head.ipv4()}, flags));
  for (const char* name : {"a", "b"}) {
    const Host& host = add_host(name);
    host.node().start(joined(host.prepare_to_join(head, head.ipv4() + ":7265"), flags));
  }
  Words command{"submit", RESULTS};
  for (const auto& [name, value] : stand_ins.environment()) {
    if (value) command = joined(command, {"--env", name + "=" + *value});
  }
  check_carried(head.node().rt(command, {}, 300s), stand_ins, "=eth0");
}

TEST_CASE("the check for machines with GPUs passes on the stand-ins, and skips where it sees none") {
  const StandIns stand_ins;
  Environment variables = stand_ins.environment();
  variables["CUDA_VISIBLE_DEVICES"] = "0,1,2";
  const Result passed = run({GPU_CHECK}, {.environment = variables});
  CHECK_MESSAGE(passed.status == 0, passed);
  CHECK(contains(passed.out, "ok: an allreduce sums over 3 GPUs"));
  variables["CUDA_VISIBLE_DEVICES"] = "";
  CHECK(run({GPU_CHECK}, {.environment = variables}).status == 77);
}

}  // namespace
}  // namespace rt::test
