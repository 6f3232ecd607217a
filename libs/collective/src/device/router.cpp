/// Chooses what carries each call: the host, NCCL, or the host on copies of device buffers.

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include "carrier.hpp"
#include "interruption.hpp"
#include "loading.hpp"
#include "meeting.hpp"
#include "poll.hpp"
#include "staging.hpp"

namespace rt::collective::device {
namespace {

/// In place of an ordinal: a member has buffers on the host and on a device.
constexpr int on_both = -2;

class Router final : public Backend {
 public:
  Router(Backend& host, DeviceSetting setting)
      : host_(host), setting_(std::move(setting)), staging_(setting_.rank) {}

  void run(const Call& call) override {
    if (call.kind == Kind::barrier) return host_.run(call);
    awaits_peer_ = false;
    try {
      const Residence where = setting_.has_gpu ? Residence(call) : Residence();
      if (where.ordinal != on_host) {
        gpu(where.ordinal).follow(call.stream);
        // Or a call that fails could leave work behind, which would write to the buffers later.
        await_idle(gpu(where.ordinal));
      }
      call.is_between_two() ? run_between_two(call, where) : run_among_all(call, where);
    } catch (...) {
      abort();
      if (nccl_) nccl_->await_abort();
      throw;
    }
  }

  void abort() override {
    const std::lock_guard lock(mutex_);
    is_aborted_ = true;
    if (nccl_) nccl_->abort();
  }

  bool is_transferring() const override { return !awaits_peer_; }

 private:
  Gpu& gpu(int ordinal) {
    std::shared_ptr<Gpu>& found = gpus_[ordinal];
    if (!found) found = cuda_plugin().open(ordinal);
    return *found;
  }

  void await_idle(Gpu& device) const {
    poll_until([&] { return is_aborted_ || device.is_idle(); });
    if (is_aborted_) throw Interrupted();
  }

  Carrier carrier() { return {gpu(places_[setting_.rank]), *nccl_, setting_.rank, setting_.size}; }

  void run_among_all(const Call& call, const Residence& where) {
    const int own = where.ordinal != on_host && where.has_host_part ? on_both : where.ordinal;
    const std::vector<int> places = gather(host_, setting_.size, own);
    if (std::ranges::count(places, on_host) == setting_.size) return host_.run(call);

    std::string obstacle =
        std::ranges::min(places) < 0 ? "some of its buffers are in host memory" : beyond_nccl(call);
    if (obstacle.empty()) {
      if (places != places_) start_nccl(places);
      if (nccl_) return carrier().run(call);
      obstacle = obstacle_;
    }
    if (setting_.rank == 0 && told_.insert(obstacle).second)
      setting_.notify("a call on GPU memory goes through host memory, which is slower, since " + obstacle);
    stage(call, where, [this](const Call& staged) { host_.run(staged); });
  }

  /// NCCL's send occupies the GPU until it is received, so it carries only the messages that are too large to
  /// be buffered, and only once the group has started it.
  void run_between_two(const Call& call, const Residence& where) {
    const bool sends = call.kind == Kind::send;
    const size_t bytes = (sends ? call.input.count : call.output_count()) * size_of(call.type);
    if (!nccl_ || bytes <= most_buffered_bytes || call.peer == setting_.rank || !agree_on_nccl(call, where))
      return stage(call, where, [this](const Call& staged) { run_on_host(staged); });
    awaits_peer_ = sends;
    if (where.ordinal == places_[setting_.rank]) return carrier().run(call);
    stage(call, where, [this](const Call& staged) { carrier().receive_to_host(staged); });
  }

  void run_on_host(const Call& call) {
    awaits_peer_ = true;
    host_.run(call);
    awaits_peer_ = false;
  }

  /// The host checks the type and size. Then the sender says whether NCCL can reach its buffer.
  bool agree_on_nccl(const Call& call, const Residence& where) {
    Call label = call;
    label.is_label_only = true;
    run_on_host(label);
    bool by_nccl = where.ordinal == places_[setting_.rank];
    const rt_piece word{&by_nccl, sizeof by_nccl};
    run_on_host(call.kind == Kind::send ? Call{.kind = call.kind, .peer = call.peer, .input = word}
                                        : Call{.kind = call.kind, .peer = call.peer, .outputs = {word}});
    return by_nccl;
  }

  void stage(const Call& call, const Residence& where, const std::function<void(const Call&)>& carry) {
    if (where.ordinal == on_host) return carry(call);
    Gpu& device = gpu(where.ordinal);
    const Call staged = staging_.bring_out(call, where, device);
    await_idle(device);
    carry(staged);
    staging_.take_back(call, staged, device);
    await_idle(device);
  }

  /// A communicator is bound to one device of each member, so other `places` need another.
  void start_nccl(const std::vector<int>& places) {
    replace_nccl(nullptr);
    places_ = places;
    const std::shared_ptr<Gpu>& device = gpus_.at(places[setting_.rank]);
    obstacle_ = find_obstacle(host_, setting_, *device);
    if (!obstacle_.empty()) return;
    const UniqueId id = share_id(host_, setting_.rank);
    replace_nccl(nccl_plugin().open(device));
    nccl_->join(id, setting_.rank, setting_.size);
  }

  /// The old one ends outside the lock, since that waits for the others.
  void replace_nccl(std::shared_ptr<Communicator> next) {
    const std::lock_guard lock(mutex_);
    if (is_aborted_) throw Interrupted();
    nccl_.swap(next);
  }

  Backend& host_;
  const DeviceSetting setting_;
  Staging staging_;
  /// By ordinal.
  std::map<int, std::shared_ptr<Gpu>> gpus_;
  /// Each member's ordinal when NCCL was last tried. That gave `nccl_`, or `obstacle_`.
  std::vector<int> places_;
  std::string obstacle_;
  std::set<std::string> told_;
  /// In a send or a receive. Waiting for the device or for bytes on their way is part of no deadlock.
  std::atomic<bool> awaits_peer_ = false;

  /// Guards changes of the next two against `abort`.
  std::mutex mutex_;
  std::shared_ptr<Communicator> nccl_;
  std::atomic<bool> is_aborted_ = false;
};

}  // namespace
}  // namespace rt::collective::device

std::unique_ptr<rt::collective::Backend> rt::collective::with_devices(Backend& host, DeviceSetting setting) {
  return std::make_unique<device::Router>(host, std::move(setting));
}
