// Under a real Slurm, whose controller is on the login host and whose nodes are `a` and `b`.
#include <fmt/core.h>

#include <filesystem>

#include "base/text.hpp"
#include "site.hpp"

namespace rt::test {
namespace {

constexpr const char* adult = RT_DEPS_DIR "/adult/adult.data";
constexpr Duration time_to_train = 4min;

bool may_use_slurm() {
  const bool is_installed = std::filesystem::exists("/usr/sbin/slurmctld");
  if (!is_installed)
    std::puts("SKIPPED: the tests that need slurm-wlm, which `scripts/setup --test` installs");
  return is_installed && may_use_ssh();
}

struct Slurm : Site {
  Slurm() {
    write("munge.key", std::string(64, 'k') + path());
    write("gres.conf", "Name=gpu File=/dev/shm/gpu[0-1]\n");
    write("slurm.conf", fmt::format(R"(ClusterName=test
SlurmctldHost=login
SlurmUser=root
AuthInfo=socket={0}/munge.socket
StateSaveLocation={1}/state
SlurmdSpoolDir={1}/spool
SlurmctldPidFile={1}/slurmctld.pid
SlurmdPidFile={1}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MailProg=/bin/true
GresTypes=gpu
DefMemPerCPU=700
NodeName=a,b CPUs=4 RealMemory=4000 Gres=gpu:2
PartitionName=main Nodes=a,b Default=YES MaxTime=60 State=UP
)",
                                    path(), login.folder()));
    servers.emplace_back(
        login.command({"munged", "--foreground", "--force", "--key-file", path("munge.key"), "--socket",
                       path("munge.socket"), "--pid-file", "munged.pid", "--seed-file", "munged.seed"}),
        options());
    REQUIRE(wait_until([&] { return std::filesystem::exists(path("munge.socket")); }));
    servers.emplace_back(login.command({"slurmctld", "-D"}), options(slurm));
    REQUIRE_MESSAGE(servers.back().wait_for_output("Running as primary"), servers.back().err());
    for (const Host* host : {&a, &b}) {
      host->shell("mknod /dev/shm/gpu0 c 1 3; mknod /dev/shm/gpu1 c 1 5");
      servers.emplace_back(host->command({"slurmd", "-D"}), options(slurm));
    }
    REQUIRE_MESSAGE(wait_until([&] {
                      return ask({"sinfo", "--noheader", "--format=%D %T"}).out == "2 idle\n";
                    }),
                    servers.back().err());
  }

  Result ask(const Words& argv, Duration timeout = patience) const {
    Environment environment = slurm;
    environment["RT_HOME"] = login.node().home();
    return run(login.command(argv), options(environment), timeout);
  }
  size_t jobs() const { return occurrences(ask({"squeue", "--noheader"}).out, "\n"); }

  const Environment slurm{{"SLURM_CONF", path("slurm.conf")}};
  const std::string train =
      fmt::format("{} train {} --label c15 --models LightGBM --folds 4 --cpus-per-fold 1 --json --out {}",
                  rt_program(), adult, path("model"));
};

double score_in(const std::string& json) {
  return Json::parse(json)["leaderboard"].items().at(0)["score_val"].number();
}

TEST_CASE_FIXTURE(Slurm, "inside an allocation the nodes have what Slurm granted, and bagging runs on them" *
                             doctest::skip(!may_use_slurm())) {
  const std::string script = write(
      "job.sh",
      fmt::format("#!/bin/sh -e\ncd {0}\n{1} run sh -c 'echo $SLURM_PROCID/$SLURM_NTASKS on $(hostname)' > "
                  "ranks\n{1} up --slurm\n{1} list nodes --json > nodes\n"
                  "{2} > trained\n{1} down\nsqueue --steps --noheader --format=%j > steps\n",
                  path(), rt_program(), train));
  const Result job = ask({"sbatch", "--wait", "--nodes=2", "--cpus-per-task=2", "--mem=3000M", "--gres=gpu:1",
                          "--output", path("log"), script},
                         time_to_train);
  REQUIRE_MESSAGE(job.status == 0, job, try_read_file(path("log")).value_or(""));
  const Json nodes = Json::parse(read_file(path("nodes")));
  REQUIRE(nodes.items().size() == 2);
  for (const Json& node : nodes.items()) {
    CHECK(node["cpus"].number() == 2);
    CHECK(node["gpus"].number() == 1);
    CHECK(node["memory_bytes"].integer() / (1 << 20) == 2100);
  }
  CHECK(score_in(read_file(path("trained"))) > 0.86);
  CHECK(contains(read_file(path("ranks")), "[1] 1/2 on b\n"));
  CHECK_FALSE(contains(read_file(path("steps")), "rt"));
  check_clean();
}

TEST_CASE_FIXTURE(Slurm, "a cluster ends with its allocation, and the next one starts in its place" *
                             doctest::skip(!may_use_slurm())) {
  const Words four_tasks{"salloc", "--quiet", "--nodes=2", "--ntasks-per-node=2"};
  check_failure(ask(joined(four_tasks, {"srun", rt_program(), "run", "true"})), {"leave out `srun`"});
  check_says(check_success(ask(joined(four_tasks, {rt_program(), "run", "hostname"}))), "[3] b\n");
  for (int i = 0; i < 2; ++i) {
    const Result job =
        check_success(ask({"salloc", "--quiet", "--nodes=2", "sh", "-c",
                           rt_program() + " up --slurm >&2 && " + rt_program() + " status --json"}));
    CHECK(Json::parse(job.out)["total"]["cpus"].number() == 2);
    CHECK(Json::parse(job.out)["total"]["memory_bytes"].integer() / (1 << 20) == 2 * 490);
    check_clean();
  }
}

TEST_CASE_FIXTURE(Slurm, "outside an allocation the autoscaler grows from no workers, and shrinks back" *
                             doctest::skip(!may_use_slurm())) {
  const Words up{"up",       "--slurm", "--max-nodes",    "3", "--num-cpus",   "3",
                 "--memory", "3000MiB", "--idle-timeout", "2", "--time-limit", "30min"};
  check_failure(launch(joined(up, {"--", "--partition=absent"}), slurm),
                {"Slurm would not grant such a node", "partition"});
  check_success(launch(up, slurm));
  CHECK(jobs() == 0);

  // Slurm has room for two, so the third waits in its queue.
  Process job =
      login.node().rt_in_background({"submit", ERRANDS, "--no-fold", "--", "hold", "3", "3", path("go")});
  REQUIRE_MESSAGE(wait_until([&] { return occurrences(job.out(), "holding") == 2 && jobs() == 3; }),
                  job.err(), read_file(login.node().file("logs/autoscaler.log")));
  CHECK(contains(ask({"squeue", "--noheader", "--format=%C %m %l"}).out, "3 3000M 30:00\n"));
  CHECK(live_nodes(login.node()).back()["cpus"].number() == 3);
  write("go", "");
  check_success(job.wait());
  CHECK(wait_until([&] { return jobs() == 0; }));
  CHECK(live_nodes(login.node()).size() == 1);

  CHECK(score_in(check_success(ask({"sh", "-c", train}, time_to_train)).out) > 0.86);
  check_success(launch({"down"}, slurm));
  CHECK(wait_until([&] { return jobs() == 0; }));
  check_clean();
}

}  // namespace
}  // namespace rt::test
