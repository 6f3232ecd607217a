#include "variables.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"

namespace rt::gang {
namespace {

constexpr std::array<std::pair<const char*, const char*>, 7> slurm_names{
    {{"SLURM_PROCID", "RANK"},
     {"SLURM_LOCALID", "LOCAL_RANK"},
     {"SLURM_NODEID", "GROUP_RANK"},
     {"SLURM_NTASKS", "WORLD_SIZE"},
     {"SLURM_NPROCS", "WORLD_SIZE"},
     {"SLURM_NTASKS_PER_NODE", "LOCAL_WORLD_SIZE"},
     {"SLURM_NNODES", "GROUP_WORLD_SIZE"}}};

void add_gpus(Variables& variables, const HostRanks& host, size_t local) {
  const std::vector<std::string>& own = host.ranks[local].gpus;
  const bool sees_all = host.has_a_gpu_each();
  std::vector<std::string> visible = own;
  if (sees_all) {
    visible.clear();
    for (const HostRanks::Rank& rank : host.ranks) visible.push_back(rank.gpus[0]);
  }
  variables.set["CUDA_VISIBLE_DEVICES"] = join(visible, ",");
  variables.set["RT_DEVICE"] = own.empty() ? "cpu" : "cuda:" + std::to_string(sees_all ? local : 0);
}

}  // namespace

bool HostRanks::has_a_gpu_each() const {
  std::set<std::string> taken;
  return std::ranges::all_of(
      ranks, [&](const Rank& rank) { return rank.gpus.size() == 1 && taken.insert(rank.gpus[0]).second; });
}

std::vector<Variables> variables_for(const std::vector<HostRanks>& hosts, const Meeting& meeting) {
  size_t world = 0;
  for (const HostRanks& host : hosts) world += host.ranks.size();
  std::vector<Variables> all;
  for (auto host = hosts.begin(); host != hosts.end(); ++host) {
    for (size_t local = 0; local < host->ranks.size(); ++local) {
      const auto has_such_rank = [&](const HostRanks& each) { return each.ranks.size() > local; };
      Variables variables{.threads = host->ranks[local].threads};
      const auto number = [&](std::initializer_list<const char*> names, auto value) {
        for (const char* name : names) variables.set[name] = std::to_string(value);
      };
      number({"RANK", "ROLE_RANK", "HOROVOD_RANK"}, all.size());
      number({"WORLD_SIZE", "ROLE_WORLD_SIZE", "HOROVOD_SIZE"}, world);
      number({"LOCAL_RANK", "HOROVOD_LOCAL_RANK"}, local);
      number({"LOCAL_WORLD_SIZE", "HOROVOD_LOCAL_SIZE"}, host->ranks.size());
      number({"GROUP_RANK"}, host - hosts.begin());
      number({"GROUP_WORLD_SIZE"}, hosts.size());
      number({"HOROVOD_CROSS_RANK"}, std::count_if(hosts.begin(), host, has_such_rank));
      number({"HOROVOD_CROSS_SIZE"}, std::ranges::count_if(hosts, has_such_rank));
      number({"MASTER_PORT"}, meeting.master_port);
      number({"HOROVOD_GLOO_RENDEZVOUS_PORT"}, meeting.horovod_port);
      number({"TORCHELASTIC_RESTART_COUNT"}, meeting.restarts);
      number({"TORCHELASTIC_MAX_RESTARTS"}, meeting.max_restarts);
      variables.set.insert({{"MASTER_ADDR", hosts[0].address},
                            {"HOROVOD_GLOO_RENDEZVOUS_ADDR", hosts[0].address},
                            {"HOROVOD_HOSTNAME", host->node},
                            {"HOROVOD_CONTROLLER", "gloo"},
                            {"HOROVOD_CPU_OPERATIONS", "gloo"},
                            {"ROLE_NAME", "default"},
                            {"TORCHELASTIC_RUN_ID", meeting.run_id},
                            {"TORCHELASTIC_USE_AGENT_STORE", "False"}});
      variables.defaults = {{"GLOO_SOCKET_IFNAME", host->interface},
                            {"HOROVOD_GLOO_IFACE", host->interface},
                            {"TP_SOCKET_IFNAME", host->interface},
                            {"NCCL_SOCKET_IFNAME", (host->is_ambiguous ? "=" : "") + host->interface},
                            {"PYTHONUNBUFFERED", "1"}};
      for (const auto& [name, source] : slurm_names) variables.under_slurm[name] = variables.set.at(source);
      add_gpus(variables, *host, local);
      all.push_back(std::move(variables));
    }
  }
  return all;
}

}  // namespace rt::gang
