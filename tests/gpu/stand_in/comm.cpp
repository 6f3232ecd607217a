// A communicator's life.
#include "comm.hpp"

#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <random>
#include <set>
#include <thread>

using namespace stand_in;

void ncclComm::post(const std::string& name, std::string_view content) const {
  const std::string draft = prefix + "draft" + std::to_string(rank);
  std::ofstream(draft, std::ios::binary) << content;
  std::filesystem::rename(draft, prefix + name);
}

bool ncclComm::has(const std::string& name) const { return ::access((prefix + name).c_str(), F_OK) == 0; }

std::string ncclComm::read(const std::string& name) const {
  std::string content(std::filesystem::file_size(prefix + name), 0);
  std::ifstream(prefix + name, std::ios::binary).read(content.data(), std::ssize(content));
  return content;
}

void ncclComm::remove(const std::string& name) const { std::filesystem::remove(prefix + name); }

bool ncclComm::all_have(const std::string& name) const {
  for (int each = 0; each < size; ++each) {
    if (!has(name + std::to_string(each))) return false;
  }
  return true;
}

void stand_in::require_ready(ncclComm_t comm) {
  require(comm != nullptr && !comm->has_ended && !comm->is_finalized, "a communicator that is used is live");
  require(comm->state == ncclSuccess, "a communicator's state is ncclSuccess before the next call");
}

namespace {

std::string last_error;

ncclResult_t meet(const ncclComm& comm) {
  if (!comm.all_have("pid")) return ncclInProgress;
  if (has_fault("die joining")) ::raise(SIGKILL);
  comm.post("bus" + std::to_string(comm.rank), comm.context->bus);
  if (!comm.all_have("bus")) return ncclInProgress;
  std::set<std::string> buses;
  for (int rank = 0; rank < comm.size; ++rank) buses.insert(comm.read("bus" + std::to_string(rank)));
  if (std::ssize(buses) == comm.size) return ncclSuccess;
  last_error = "Duplicate GPU detected";
  return ncclInvalidUsage;
}

/// Every rank that joined and lives has to end its own, or this never returns.
ncclResult_t end(ncclComm_t comm, const char* how) {
  {
    const auto lock = lock_machine();
    require(comm != nullptr && !comm->has_ended, "a communicator ends once");
    record(how);
    comm->has_ended = true;
    if (comm->background) comm->background();
    comm->post("pid" + std::to_string(comm->rank), "0");
  }
  for (int rank = 0; rank < comm->size; ++rank) {
    const auto process = [&] {
      pid_t pid = 0;
      std::ifstream(comm->prefix + "pid" + std::to_string(rank)) >> pid;
      return pid;
    };
    for (pid_t pid = process(); pid != 0 && ::kill(pid, 0) == 0; pid = process())
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return ncclSuccess;
}

}  // namespace

ncclResult_t ncclGetVersion(int* version) {
  *version = has_fault("old") ? NCCL_VERSION(2, 12, 0) : NCCL_VERSION_CODE;
  return ncclSuccess;
}

const char* ncclGetErrorString(ncclResult_t result) {
  return result == ncclSystemError ? "unhandled system error" : "invalid usage";
}

const char* ncclGetLastError(ncclComm_t) { return last_error.c_str(); }

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  std::random_device random;
  for (char& letter : id->internal) letter = static_cast<char>(random());
  return ncclSuccess;
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t* made, int size, ncclUniqueId id, int rank,
                                    ncclConfig_t* config) {
  const auto lock = lock_machine();
  require(config != nullptr && config->magic == 0xcafebeef && config->blocking == 0,
          "a communicator is non-blocking, so that it can be aborted");
  require(rank >= 0 && rank < size, "a rank is less than the size");
  const char* interface = std::getenv("NCCL_SOCKET_IFNAME");
  record(std::string("ncclCommInitRankConfig ") + (interface != nullptr ? interface : "anywhere"));
  const size_t name = std::hash<std::string_view>{}({id.internal, sizeof id.internal});
  static auto* const all = new std::deque<ncclComm>;
  ncclComm* comm = *made = &all->emplace_back(ncclComm{.prefix = folder() + "/" + std::to_string(name) + ".",
                                                       .rank = rank,
                                                       .size = size,
                                                       .context = current_context(),
                                                       .sent = std::vector<size_t>(size),
                                                       .received = std::vector<size_t>(size)});
  require(!comm->has("pid" + std::to_string(rank)), "a rank joins once with one id");
  comm->post("pid" + std::to_string(rank), std::to_string(::getpid()));
  comm->background = [comm] { return meet(*comm); };
  return ncclInProgress;
}

/// One answer does one step of the work in the background, and tells how things stood before it.
ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* state) {
  const auto lock = lock_machine();
  require(comm != nullptr && !comm->has_ended, "a communicator is not asked after its end");
  *state = comm->state;
  if (comm->state != ncclInProgress) return ncclSuccess;
  comm->state = comm->background();
  if (comm->state != ncclInProgress) comm->background = nullptr;
  return ncclSuccess;
}

ncclResult_t ncclCommFinalize(ncclComm_t comm) {
  const auto lock = lock_machine();
  require_ready(comm);
  comm->is_finalized = true;
  comm->post("final" + std::to_string(comm->rank), "");
  comm->state = ncclInProgress;
  comm->background = [comm] { return comm->all_have("final") ? ncclSuccess : ncclInProgress; };
  return ncclInProgress;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
  require(comm->is_finalized && comm->state == ncclSuccess, "finalizing has finished before destroying");
  return end(comm, "ncclCommDestroy");
}

ncclResult_t ncclCommAbort(ncclComm_t comm) { return end(comm, "ncclCommAbort"); }
