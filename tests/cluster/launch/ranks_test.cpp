// `rt run` on one host.
#include <algorithm>
#include <csignal>
#include <filesystem>

#include "base/text.hpp"
#include "site.hpp"

namespace rt::test {
namespace {

Words ranks(const Words& flags, const std::string& script) {
  return joined(joined({"run"}, flags), {"sh", "-c", script});
}

Words sorted_lines(const std::string& text) {
  Words lines = split(trim(text), '\n');
  std::ranges::sort(lines);
  return lines;
}

struct Box : Sandbox {
  std::string lines_of(const Words& flags, const std::string& script,
                       const Environment& environment = {}) const {
    return join(sorted_lines(check_success(rt(ranks(flags, script), environment)).out), "|");
  }
};

TEST_CASE_FIXTURE(Box, "arguments reach the program as typed, those that look like rt's flags too") {
  const Result result = check_success(rt(
      {"run", "-np", "1", "printf", "<%s>", "a b", "it's", "\"$HOME\"", "", "--verbose", "--", "*", "x=y"}));
  CHECK(result.out == "[0] <a b><it's><\"$HOME\"><><--verbose><--><*><x=y>\n");
  CHECK(result.err == "");
}

TEST_CASE_FIXTURE(
    Box, "torchrun's flags work with dashes or underscores, and a Python file needs no interpreter") {
  write("show.py",
        "import os, sys\nprint(os.environ['RANK'], os.environ['TORCHELASTIC_MAX_RESTARTS'], "
        "os.environ['TORCHELASTIC_RUN_ID'], sys.argv[1])\n");
  const Words flags{"run", "--standalone",  "--nnodes=1", "--nproc_per_node=2", "--max_restarts",
                    "3",   "--rdzv_id=job7"};
  const Environment python{{"PYTHON_EXEC", "/usr/bin/python3"}};
  CHECK(sorted_lines(check_success(rt(joined(flags, {"show.py", "--lr=1"}), python)).out) ==
        Words{"[0] 0 3 job7 --lr=1", "[1] 1 3 job7 --lr=1"});
  check_says(check_success(rt(joined(flags, {"-m", "show", "x"}), python)), "[1] 1 3 job7 x");
}

TEST_CASE_FIXTURE(Box, "a flag that does not apply is named, and --mpi and --gloo get a notice") {
  check_says(check_success(rt({"run", "-np", "1", "--mpi", "true"})), "note: --mpi changes nothing");
  check_says(check_success(rt({"run", "-np", "1", "--gloo", "true"})), "note: --gloo changes nothing");
  for (const auto& [flags, words] : std::vector<std::pair<Words, std::string>>{
           {{"--rdzv_endpoint=a:29400"}, "takes no `--rdzv_endpoint`\n  that is torchrun's"},
           {{"--fusion-threshold-mb", "32"}, "takes no `--fusion-threshold-mb`\n  that is horovodrun's"},
           {{"--epochs", "3"}, "go after its name"},
           {{"-np", "0"}, "-np is `0`"},
           {{"-np", "5", "-H", "a:2,b:2"}, "5 ranks are asked for, but the hosts have 4 slots"},
           {{"-H", "a:two"}, "the slots are `two`"},
           {{"-H", "-oProxyCommand=x"}, "is not a host's name"},
           {{"-H", "a", "-H", "b"}, "give the hosts once"},
           {{"--nnodes", "2"}, "name them all with -H"},
           {{"--min-np", "3", "--max-np", "2"}, "--min-np is more"},
           {{"--env", "NOT_SET_ANYWHERE"}, "not set here"}}) {
    const Result result = rt(joined(joined({"run"}, flags), {"touch", "ran"}));
    CHECK_MESSAGE(result.status == 2, result);
    check_says(result, words);
    check_says(result, "rt run --help");
  }
  check_failure(rt({"run", "--host-discovery-script", "absent.sh", "touch", "ran"}), {"no such file"});
  CHECK_FALSE(std::filesystem::exists(path("ran")));
}

TEST_CASE_FIXTURE(Box, "ranks share the CPUs, unless the user has set a thread count") {
  const std::string script = "echo $OMP_NUM_THREADS $MKL_NUM_THREADS";
  const Environment unset{{"OMP_NUM_THREADS", std::nullopt}, {"MKL_NUM_THREADS", std::nullopt}};
  CHECK(lines_of({"-np", "2", "--num-cpus", "6"}, script, unset) == "[0] 3 3|[1] 3 3");
  CHECK(lines_of({"-np", "3", "--num-cpus", "1"}, script, unset) == "[0] 1 1|[1] 1 1|[2] 1 1");
  CHECK(lines_of({"-np", "1", "--num-cpus", "6", "--cpus-per-rank", "2"}, script, unset) == "[0] 2 2");
  CHECK(lines_of({"-np", "1"}, script, {{"OMP_NUM_THREADS", "5"}, {"MKL_NUM_THREADS", std::nullopt}}) ==
        "[0] 5 5");
}

TEST_CASE_FIXTURE(Box, "ranks get a GPU each, share them, or go where --devices says") {
  const std::string script = "echo \"<$CUDA_VISIBLE_DEVICES>\" $RT_DEVICE";
  const Environment two{{"CUDA_VISIBLE_DEVICES", "5,7"}};
  CHECK(lines_of({"--nproc-per-node", "gpu"}, script, two) == "[0] <5,7> cuda:0|[1] <5,7> cuda:1");
  CHECK(lines_of({"-np", "4"}, script, two) == "[0] <5> cuda:0|[1] <5> cuda:0|[2] <7> cuda:0|[3] <7> cuda:0");
  CHECK(lines_of({"-np", "3", "--devices", "none,1,1"}, script, two) ==
        "[0] <> cpu|[1] <7> cuda:0|[2] <7> cuda:0");
  CHECK(lines_of({"-np", "1", "--gpus-per-rank", "2"}, script, two) == "[0] <5,7> cuda:0");
  CHECK(lines_of({"-np", "1", "--gpus-per-rank", "0"}, script, two) == "[0] <> cpu");
  check_says(rt(ranks({"-np", "4"}, "true"), two), "4 ranks share 2 GPUs");
  check_failure(rt(ranks({"-np", "3", "--gpus-per-rank", "1"}, "true"), two),
                {"would need 3 GPUs, and it has 2"});
  check_failure(rt(ranks({"-np", "1", "--devices", "2"}, "true"), two), {"rank 0 on GPU 2", "has 2 GPUs"});
}

TEST_CASE_FIXTURE(Box,
                  "the first rank to fail leads the report and gives the status, and the rest are stopped") {
  const Result result = rt(ranks({"-np", "3"},
                                 "if [ $RANK = 1 ]; then echo step 9 >&2; echo out of range >&2; exit 3; fi; "
                                 "sleep 600 & setsid sleep 600"));
  CHECK(result.status == 3);
  INFO(result);
  CHECK(result.err.starts_with("error: rank 1 on "));
  CHECK(result.err.ends_with(
      " failed first: it exited with status 3\n  | step 9\n  | out of range\nranks 0,2 were stopped\n"));
  CHECK(processes().empty());
  const Result crash = rt(ranks({"-np", "2"}, "[ $RANK = 0 ] || kill -SEGV $$"));
  CHECK(crash.status == 128 + SIGSEGV);
  check_says(crash, "it was killed by SIGSEGV");
}

TEST_CASE_FIXTURE(Box, "an error that every rank has appears once") {
  const Result result = rt({"run", "-np", "4", "cat", "absent.csv"});
  CHECK(result.status == 1);
  CHECK_MESSAGE(occurrences(result.err, "absent.csv") == 1, result);
  check_says(result, "had the same error");
}

TEST_CASE_FIXTURE(
    Box, "failed ranks start again as often as --max-restarts says, but a missing program does not") {
  const std::string script = "echo try $TORCHELASTIC_RESTART_COUNT; [ $TORCHELASTIC_RESTART_COUNT = 2 ]";
  CHECK(check_success(rt(ranks({"-np", "1", "--max-restarts", "2"}, script))).out ==
        "[0] try 0\n[0] try 1\n[0] try 2\n");
  CHECK(rt(ranks({"-np", "1", "--max-restarts", "1"}, script)).status == 1);
  const Result missing = rt({"run", "-np", "2", "--max-restarts", "5", "./absent"});
  CHECK(missing.status == 127);
  CHECK(occurrences(missing.err, "cannot run `./absent`") == 1);
}

TEST_CASE_FIXTURE(Box, "--output-filename keeps each rank's streams apart") {
  check_success(rt(
      ranks({"-np", "2", "--output-filename", "logs"}, "echo out $RANK; echo '[7] same' >&2; printf last")));
  CHECK(read_file(path("logs/rank.1/stdout")) == "out 1\nlast\n");
  CHECK(read_file(path("logs/rank.0/stderr")) == "[7] same\n");
  CHECK(list_folder(path("logs")) == Words{"rank.0", "rank.1"});
  check_success(rt(ranks({"-np", "1", "--output-filename", "logs"}, "printf %200000s")));
  CHECK(list_folder(path("logs")) == Words{"rank.0"});
  CHECK(list_folder(path("logs/rank.0")) == Words{"stdout"});
  CHECK(read_file(path("logs/rank.0/stdout")).size() == 200'001);
}

TEST_CASE_FIXTURE(Box, "Ctrl-C lets the ranks save their work") {
  Process launcher = rt_in_background(
      ranks({"-np", "2"}, "trap 'echo saved $RANK; exit' TERM; echo ready; while :; do sleep 0.05; done"));
  REQUIRE(wait_until([&] { return occurrences(launcher.out(), "ready") == 2; }));
  launcher.signal(SIGINT);
  const Result result = launcher.wait();
  CHECK(result.status == 130);
  CHECK_MESSAGE(occurrences(result.out, "saved") == 2, result);
}

TEST_CASE_FIXTURE(Box, "Horovod's store keeps, gives and forgets values") {
  const std::string script =
      "at=http://$HOROVOD_GLOO_RENDEZVOUS_ADDR:$HOROVOD_GLOO_RENDEZVOUS_PORT/global/0; ask() { curl -s "
      "--noproxy '*' -w '%{http_code} ' \"$@\" $at; }\n"
      "ask; ask -X PUT -d here; ask; ask -X DELETE; ask";
  CHECK(lines_of({"-np", "1"}, script) == "[0] 404 200 here200 200 404");
}

TEST_CASE_FIXTURE(Box,
                  "on a running cluster a gang is a job, and holds its CPUs on the nodes that have them") {
  start_head({"--num-cpus", "2", "--node-name", "first"});
  const Node second = add_node(*this, "second", {"--num-cpus", "2"});
  const std::string place = "echo $HOROVOD_HOSTNAME $LOCAL_RANK/$LOCAL_WORLD_SIZE $GROUP_RANK";
  CHECK(lines_of({"-H", "second:1,first:2"}, place) == "[0] second 0/1 0|[1] first 0/2 1|[2] first 1/2 1");
  const std::string local = "echo $LOCAL_RANK/$LOCAL_WORLD_SIZE $GROUP_RANK";
  CHECK(lines_of({"-np", "4"}, local) == "[0] 0/2 0|[1] 1/2 0|[2] 0/2 1|[3] 1/2 1");
  CHECK(lines_of({"--nnodes", "2", "--nproc-per-node", "1"}, local) == "[0] 0/1 0|[1] 0/1 1");

  Process held = rt_in_background(ranks({"-np", "3"}, "echo ready; sleep 600"));
  REQUIRE(held.wait_for_output("ready"));
  CHECK(json({"status"})["free"]["cpus"].number() == 1);
  CHECK(json({"job", "list"}).items().back()["name"].text() == "run sh");
  check_failure(rt(ranks({"-H", "first:2,second:2", "--start-timeout", "1"}, "true")),
                {"has not had 2 CPUs on ", "within --start-timeout"});
  held.signal(SIGKILL);
  CHECK(wait_until(
      [&] { return processes_named("sleep").empty() && json({"status"})["free"]["cpus"].number() == 4; }));
}

TEST_CASE_FIXTURE(Box, "an elastic gang takes a node that joins, and goes on when one dies") {
  start_head({"--num-cpus", "1"});
  Process gang = rt_in_background(ranks({"--nnodes", "1:2", "--nproc-per-node", "1"},
                                        "echo \"start $TORCHELASTIC_RESTART_COUNT with $WORLD_SIZE\"; [ "
                                        "$TORCHELASTIC_RESTART_COUNT = 2 ] || sleep 600"));
  REQUIRE(gang.wait_for_output("start 0 with 1"));
  const Node second = add_node(*this, "second", {"--num-cpus", "1"});
  REQUIRE(gang.wait_for_output("[1] start 1 with 2"));
  second.kill();
  check_says(check_success(gang.wait()), "start 2 with 1");
}

}  // namespace
}  // namespace rt::test
