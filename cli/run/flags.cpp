#include "run/flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "gang/request.hpp"
#include "run/foreign_flags.hpp"
#include "support/output.hpp"

namespace rt::cli {
namespace {

using Text = const std::string&;

int read_size(Text text, Text flag) {
  return static_cast<int>(read_count(text, flag, 1, limits::group_members));
}

int read_slots(Text text) {
  const std::map<std::string, int> words{
      {"cpu", gang::one_a_cpu}, {"gpu", gang::one_a_gpu}, {"auto", gang::one_a_device}};
  return words.contains(text) ? words.at(text)
                              : static_cast<int>(read_count(text, "--nproc-per-node", 1, launch::max_slots));
}

void read_nodes(Text text, RunFlags& flags) {
  const size_t colon = text.find(':');
  flags.min_nodes = read_size(text.substr(0, colon), "--nnodes");
  flags.max_nodes =
      colon == std::string::npos ? flags.min_nodes : read_size(text.substr(colon + 1), "--nnodes");
  if (flags.max_nodes < flags.min_nodes) throw Failure("--nnodes is N or MIN:MAX, with the least first");
}

void read_devices(Text text, RunFlags& flags) {
  if (text.empty()) throw Failure("--devices needs a list, as in 0,0,1,none");
  for (const std::string& entry : split(text, ',')) {
    const bool is_none = entry == "none" || entry == "cpu";
    const int device =
        is_none ? gang::no_device
                : static_cast<int>(read_count(entry, "a GPU in --devices", 0, limits::gpus_per_node - 1));
    flags.settings.push_back(fmt::format("device={}", device));
  }
  flags.has_devices = true;
}

void add_size_flags(Command command, RunFlags& flags) {
  const auto size = [&](Text names, Text flag, Text help, int& into) {
    command.option(names, "N", help, [&into, flag](Text text) { into = read_size(text, flag); });
  };
  size("-n,--num-proc", "-np", "How many ranks; also -np (default: all the slots)", flags.ranks);
  command.option("--nnodes", "N|MIN:MAX", "How many hosts", [&flags](Text text) { read_nodes(text, flags); })
      .option("--nproc-per-node", "N|cpu|gpu|auto", "The slots of a host whose entry gives none",
              [&flags](Text text) { flags.slots = read_slots(text); })
      .flag("--standalone", "Run on this host alone, whatever cluster there is", flags.is_standalone);
  size("--min-np", "--min-np", "Go on with this few ranks when hosts are lost", flags.min_ranks);
  size("--max-np", "--max-np", "Grow to this many when hosts come", flags.max_ranks);
  command
      .option("--host-discovery-script", "FILE",
              "A program that prints the hosts to use now, as HOST:SLOTS lines",
              [&flags](Text text) { flags.discovery_script = read_script(text, "--host-discovery-script"); })
      .option("--elastic-timeout", "SECONDS", "How long to wait for enough hosts (default: 600)",
              [&flags](Text text) { flags.elastic_timeout = read_duration(text, "--elastic-timeout"); });
}

void add_rank_flags(Command command, RunFlags& flags) {
  const auto count = [&](Text flag, Text value_name, Text help, Text setting, uint64_t most) {
    command.option(flag, value_name, help, [=, &flags](Text text) {
      flags.settings.push_back(fmt::format("{}={}", setting, read_count(text, flag, 0, most)));
    });
  };
  const auto amount = [&](Text flag, Text help, Text setting) {
    command.option(flag, "N", help, [=, &flags](Text text) {
      const Amount units = to_amount(read_number(text, flag), flag);
      if (flag == "--gpus-per-rank" && units > one_unit && units % one_unit != 0)
        throw Failure(flag + " is a fraction of one device, or whole devices");
      flags.settings.push_back(fmt::format("{}={}", setting, to_units(units)));
    });
  };
  count("--max-restarts", "N", "Start all ranks again after a failure, so often (default: 0)", "max_restarts",
        INT32_MAX);
  amount("--cpus-per-rank",
         "A rank's CPUs and threads (default: 1, or an even share of a cluster of its own)", "cpus_per_rank");
  amount("--gpus-per-rank", "A rank's GPUs; 0 for none (default: one, shared if there are too few)",
         "gpus_per_rank");
  count("--master-port", "PORT", "MASTER_PORT (default: a free one from 20000 to 29999)", "master_port",
        UINT16_MAX);
  command
      .option("--devices", "LIST", "Each rank's GPU on its host, as in 0,0,1,none; the list repeats",
              [&flags](Text text) { read_devices(text, flags); })
      .option("--rdzv-id", "TEXT", "TORCHELASTIC_RUN_ID (default: a random one)",
              [&flags](Text text) { flags.settings.push_back("run_id=" + text); })
      .flag("-m,--module", "COMMAND is a Python module", flags.is_module)
      .flag("--no-python", "Run a .py file itself, and not through python3", flags.is_not_python)
      .option("--output-filename", "DIR", "Also write each rank's output to DIR/rank.N/stdout and stderr",
              [&flags](Text text) { flags.output_folder = read_path(text, "--output-filename"); })
      .flag("--no-fold", "Print each line of standard error at once, even if many ranks have it",
            [&flags] { flags.settings.emplace_back("no_fold"); });
  for (const char* flag : {"--mpi", "--gloo"}) {
    command.flag(flag, "Accepted for horovodrun's sake, with a notice", [flag] {
      print_to_stderr(fmt::format(
          "note: {} changes nothing: rt starts the ranks itself, and Horovod then uses Gloo\n", flag));
    });
  }
}

}  // namespace

void RunFlags::check() const {
  if (command.empty()) throw UsageError("say what to run, as in `rt run -np 2 python3 train.py`");
  const int sources =
      int{!hosts.hosts.empty()} + int{hosts.uses_slurm} + int{!discovery_script.empty()} + int{is_standalone};
  if (sources > 1)
    throw UsageError("give only one of -H, --hostfile, --slurm, --host-discovery-script and --standalone");
  if (is_standalone && min_nodes > 1)
    throw UsageError("--standalone is one host, and --nnodes asks for more");
  if (min_ranks > 0 && ((max_ranks > 0 && min_ranks > max_ranks) || (ranks > 0 && min_ranks > ranks)))
    throw UsageError("--min-np is more than -np or --max-np");
  if (max_ranks > 0 && ranks > max_ranks) throw UsageError("-np is more than --max-np");
  if (ranks > 0 && slots > 0 && max_nodes > 0 && ranks > slots * max_nodes)
    throw UsageError(fmt::format("-np is {}, but --nnodes and --nproc-per-node give {}", ranks,
                                 counted(slots * max_nodes, "slot")));
  if (has_devices &&
      std::ranges::any_of(settings, [](Text each) { return each.starts_with("gpus_per_rank="); }))
    throw UsageError("give --devices or --gpus-per-rank, and not both");
  if (is_module && is_not_python) throw UsageError("--module needs Python, which --no-python rules out");
}

void add_run_flags(Command command, RunFlags& flags) {
  add_size_flags(command, flags);
  add_rank_flags(command, flags);
  add_host_flags(command, flags.hosts);
  add_job_flags(command, flags.job);
  add_cluster_flags(command, flags.cluster);
  command.program(flags.command, respell_flag).advise(advice_on_flag);
}

}  // namespace rt::cli
