#include "run/foreign_flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"

namespace rt::cli {
namespace {

struct Foreign {
  const char* owner;
  /// With spaces between them. One that ends in `*` stands for all that start so.
  const char* flags;
  const char* advice;
};

constexpr std::array foreign{
    Foreign{"torchrun", "--rdzv-backend --rdzv-endpoint --rdzv-conf --node-rank --master-addr --local-addr",
            "there is no rendezvous to set up: run `rt run` once, on one host, and name the hosts with -H"},
    Foreign{"torchrun",
            "--log-dir --redirects -r --tee -t --local-ranks-filter --logs-specs --event-log-handler "
            "--duplicate-* --log-line-prefix-template",
            "every line is tagged with its rank, and --output-filename DIR writes a file a rank"},
    Foreign{"torchrun",
            "--monitor-interval --start-method --role --run-path --numa-binding --signals-to-handle "
            "--virtual-local-rank",
            "leave it out"},
    Foreign{"horovodrun", "--mpi-* --no-mpi-* --tcp --binding-args --jsrun", "rt uses no MPI; leave it out"},
    Foreign{"horovodrun",
            "--fusion-threshold-mb --cycle-time-ms --cache-capacity --hierarchical-* --no-hierarchical-* "
            "--torus-allreduce "
            "--no-torus-allreduce --autotune* --no-autotune --timeline-* --no-timeline-* --stall-check* "
            "--no-stall-check "
            "--num-nccl-streams --thread-affinity --gloo-timeout-seconds --log-* --no-log-*",
            "it sets a HOROVOD_ variable; set that yourself, as in --env HOROVOD_CYCLE_TIME=5"},
    Foreign{"horovodrun", "--reset-limit --blacklist-cooldown-range",
            "--max-restarts bounds the restarts after failures"},
    Foreign{"horovodrun", "-cb --check-build", "`rt doctor` checks the hosts"},
    Foreign{"horovodrun",
            "--disable-cache --config-file -prefix-timestamp --prefix-output-with-timestamp -v --version",
            "leave it out"},
};

}  // namespace

std::string respell_flag(const std::string& flag) {
  static const std::map<std::string, std::string> aliases{{"-np", "--num-proc"},
                                                          {"--np", "--num-proc"},
                                                          {"-hostfile", "--hostfile"},
                                                          {"--min-num-proc", "--min-np"},
                                                          {"--max-num-proc", "--max-np"},
                                                          {"--network-interfaces", "--network-interface"},
                                                          {"--slots-per-host", "--nproc-per-node"},
                                                          {"-x", "--env"}};
  std::string name = flag;
  std::ranges::replace(name, '_', '-');
  return aliases.contains(name) ? aliases.at(name) : name;
}

std::string advice_on_flag(const std::string& flag) {
  const auto matches = [&](const std::string& known) {
    return known.ends_with('*') ? flag.starts_with(known.substr(0, known.size() - 1)) : flag == known;
  };
  for (const Foreign& each : foreign) {
    if (std::ranges::any_of(split(each.flags, ' '), matches))
      return fmt::format("that is {}'s, and does not apply: {}", each.owner, each.advice);
  }
  return "the program's own flags go after its name";
}

}  // namespace rt::cli
