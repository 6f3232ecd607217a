#include "host.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <gloo/allgatherv.h>
#include <gloo/allreduce.h>
#include <gloo/alltoall.h>
#include <gloo/barrier.h>
#include <gloo/broadcast.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "base/limits.hpp"
#include "interruption.hpp"

namespace rt::collective {
namespace {

/// Up to here, every leader sending all to every other beats the many steps of a ring.
constexpr size_t sent_to_all_bytes = 128 * limits::kib;
constexpr int sent_to_all_leaders = 8;

template <class Word>
void set_words(gloo::AllreduceOptions& options, Memory data) {
  options.setOutput(reinterpret_cast<Word*>(data.data()), data.size() / sizeof(Word));
}

int index_in(const std::vector<int>& ranks, int rank) {
  return std::ranges::find(ranks, rank) - ranks.begin();
}

}  // namespace

Layout::Layout(const std::vector<std::string>& nodes, int rank) : rank(rank), size(std::ssize(nodes)) {
  for (int each = 0; each < size; ++each) {
    const int leader = std::ranges::find(nodes, nodes[each]) - nodes.begin();
    if (leader == each) leaders.push_back(each);
    node_of.push_back(index_in(leaders, leader));
    if (nodes[each] == nodes[rank]) neighbours.push_back(each);
  }
  local_rank = index_in(neighbours, rank);
}

Host::Host(Layout layout, const std::string& address) : layout_(std::move(layout)) {
  if (layout_.local_rank == 0 && layout_.local_size() > 1) memory_ = Commons::create(layout_.local_size());
  if (layout_.size > 1) {
    std::vector<int> ranks(layout_.size);
    std::iota(ranks.begin(), ranks.end(), 0);
    everyone_ = mesh_.emplace(address, layout_.rank, layout_.size).among(std::move(ranks));
    if (layout_.local_rank == 0) leaders_ = mesh_->among(layout_.leaders);
  }
  mailbox_.emplace(everyone_, layout_.rank);
}

Host::~Host() { abort(); }

std::vector<uint16_t> Host::ports() const { return mesh_ ? mesh_->ports() : std::vector<uint16_t>(); }

std::string Host::memory_path() const {
  return memory_.get() < 0 ? "" : fmt::format("/proc/{}/fd/{}", ::getpid(), memory_.get());
}

void Host::share_memory(const std::string& path) {
  const int opened = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (opened < 0)
    throw Interrupted(fmt::format("cannot open {}: {}", path, std::strerror(errno)), layout_.neighbours[0]);
  const Fd memory(opened);
  const std::lock_guard lock(mutex_);
  if (is_aborted_) throw Interrupted();
  commons_.emplace(memory.get(), layout_.local_rank, layout_.local_size());
}

void Host::abort() {
  const std::lock_guard lock(mutex_);
  is_aborted_ = true;
  if (commons_) commons_->abort();
  if (mesh_) mesh_->abort();
  mailbox_->abort();
}

void Host::run(const Call& call) {
  if (call.kind == Kind::send) return mailbox_->send(call);
  if (call.kind == Kind::receive) return mailbox_->receive(call);
  fuser_.run(call, layout_.rank, layout_.size, [this](const Call& plain) { run_plain(plain); });
}

void Host::run_plain(const Call& call) {
  const Memory output = call.outputs.empty() ? Memory() : memory_of(call.outputs[0], call.type);
  if (layout_.size == 1) return copy_to(output.data(), memory_of(call.input, call.type));
  const uint64_t tag = mix(tag_, fingerprint(call));
  part_tag_ = static_cast<uint32_t>(tag);
  if (commons_) commons_->begin(tag);
  // Gloo would return at once, without the others' consent.
  if (output.empty() && call.input.count == 0) return barrier();
  const Reduction how{call.type, call.op};
  switch (call.kind) {
    case Kind::allreduce: return reduce(output, how, std::nullopt);
    case Kind::reduce: return reduce(output, how, call.peer);
    case Kind::broadcast: return broadcast(output, call.peer);
    case Kind::allgather: return allgather(call);
    case Kind::reduce_scatter: return reduce_scatter(call, how);
    default: return all_to_all(memory_of(call.input, call.type), output);
  }
}

template <class Options>
Options Host::options_for(const std::shared_ptr<gloo::Context>& context) const {
  Options options(context);
  options.setTag(part_tag_);
  return options;
}

void Host::barrier() {
  if (is_on_one_node()) return commons_->barrier();
  auto options = options_for<gloo::BarrierOptions>(everyone_);
  gloo::barrier(options);
}

void Host::allreduce_among_leaders(Memory data, Reduction how) {
  const int size = leaders_->size;
  if (size <= sent_to_all_leaders && data.size() * size <= sent_to_all_bytes) {
    const Memory room = arrivals_.take(2 * size * data.size());
    std::byte* const received = room.data() + size * data.size();
    for (int i = 0; i < size; ++i) copy_to(room.data() + i * data.size(), data);
    auto options = options_for<gloo::AlltoallOptions>(leaders_);
    options.setInput(room.data(), size * data.size());
    options.setOutput(received, size * data.size());
    gloo::alltoall(options);
    for (int i = 1; i < size; ++i)
      how.combine(data.data(), i == 1 ? received : data.data(), received + i * data.size(), data.size());
    return;
  }
  auto options = options_for<gloo::AllreduceOptions>(leaders_);
  const size_t width = size_of(how.type);
  (width == 1   ? set_words<uint8_t>
   : width == 2 ? set_words<uint16_t>
   : width == 4 ? set_words<uint32_t>
                : set_words<uint64_t>)(options, data);
  options.setReduceFunction([how, width](void* out, const void* a, const void* b, size_t count) {
    how.combine(static_cast<std::byte*>(out), static_cast<const std::byte*>(a),
                static_cast<const std::byte*>(b), count * width);
  });
  gloo::allreduce(options);
}

void Host::reduce(Memory data, Reduction how, std::optional<int> root) {
  if (is_on_one_node()) return commons_->reduce(data, how, root);
  if (root.value_or(layout_.rank) != layout_.rank) {
    const Memory copy = whole_.take(data.size());
    copy_to(copy.data(), std::exchange(data, copy));
  }
  if (commons_) commons_->reduce(data, how, 0);
  if (leaders_) allreduce_among_leaders(data, how);
  if (commons_) commons_->broadcast(data, 0);
}

void Host::broadcast(Memory data, int root) {
  const bool is_near_root = layout_.node_of[root] == layout_.node_of[layout_.rank];
  if (commons_ && is_near_root) commons_->broadcast(data, index_in(layout_.neighbours, root));
  if (leaders_ && !is_on_one_node()) {
    auto options = options_for<gloo::BroadcastOptions>(leaders_);
    options.setRoot(layout_.node_of[root]);
    options.setOutput(data.data(), data.size());
    gloo::broadcast(options);
  }
  if (commons_ && !is_near_root) commons_->broadcast(data, 0);
}

void Host::allgather(const Call& call) {
  const Memory all = memory_of(call.outputs[0], call.type);
  const std::vector<Memory> blocks = cut(all, call.counts, size_of(call.type));
  copy_to(blocks[layout_.rank].data(), memory_of(call.input, call.type));
  if (is_on_one_node()) return commons_->allgather(blocks);
  std::vector<size_t> sizes = call.counts;
  for (size_t& size : sizes) size *= size_of(call.type);
  auto options = options_for<gloo::AllgathervOptions>(everyone_);
  options.setOutput(all.data(), std::move(sizes));
  gloo::allgatherv(options);
}

void Host::reduce_scatter(const Call& call, Reduction how) {
  const Memory all = memory_of(call.input, call.type);
  const Memory mine = memory_of(call.outputs[0], call.type);
  if (is_on_one_node()) return commons_->reduce_scatter(cut(all, call.counts, size_of(call.type)), mine, how);
  const Memory copy = whole_.take(all.size());
  copy_to(copy.data(), all);
  reduce(copy, how, std::nullopt);
  copy_to(mine.data(), cut(copy, call.counts, size_of(call.type))[layout_.rank]);
}

void Host::all_to_all(ConstMemory sent, Memory received) {
  if (is_on_one_node()) return commons_->all_to_all(sent, received);
  if (sent.data() == received.data()) {
    const Memory copy = whole_.take(sent.size());
    copy_to(copy.data(), std::exchange(sent, copy));
  }
  auto options = options_for<gloo::AlltoallOptions>(everyone_);
  options.setInput(const_cast<std::byte*>(sent.data()), sent.size());
  options.setOutput(received.data(), received.size());
  gloo::alltoall(options);
}

}  // namespace rt::collective
