#include "cluster_view.hpp"

#include "ipc/codec.hpp"
#include "routes/head.hpp"
#include "wire/convert.hpp"
#include "wire/errors.hpp"

namespace rt::autoscaler {
namespace {

control::talk::Candidate candidate_of(proto::NodeRecord::Reader record) {
  control::talk::Candidate node{wire::read(record.getOwner()), wire::read(record.getInfo().getName())};
  for (auto label : record.getInfo().getLabels())
    node.labels.push_back({wire::read(label.getKey()), wire::read(label.getValue())});
  return node;
}

}  // namespace

struct ClusterView::State {
  State(const wire::Token& token, const std::string& address)
      : identity(token), head(io, identity, address) {}

  kj::Promise<void> in_time(kj::Promise<void> call) {
    return call.exclusiveJoin(
        head.after(routes::node_answer_timeout).then([] { throw Failure("the head gave no answer"); }));
  }

  kj::AsyncIoContext io = kj::setupAsyncIo();
  wire::Identity identity;
  routes::Head head;
};

ClusterView::ClusterView(const service::Home& home, const std::string& address)
    : state_(std::make_unique<State>(wire::read_token(home.token_file()), address)) {}

ClusterView::~ClusterView() = default;

ClusterView::Sight ClusterView::look() {
  Sight sight;
  std::vector<control::talk::Candidate> working;
  auto listed = state_->head.control().listNodesRequest().send().then([&](auto&& reply) {
    for (auto record : reply.getNodes()) {
      if (!record.getAlive()) continue;
      const control::talk::Candidate node = candidate_of(record);
      sight.alive[node.name] = node.owner.node;
      if (!record.getDraining()) working.push_back(node);
    }
  });
  wire::await(state_->in_time(kj::mv(listed)), state_->io.waitScope);

  std::vector<std::optional<control::Observed>> answers(working.size());
  auto calls = kj::heapArrayBuilder<kj::Promise<void>>(working.size());
  for (size_t i = 0; i < working.size(); ++i) {
    auto heard =
        state_->head.raylet(number(working[i].owner.node)).statusRequest().send().then([&, i](auto&& reply) {
          working[i].total = wire::read(reply.getStatus().getTotal());
          working[i].free = wire::read(reply.getStatus().getFree());
          answers[i] = {working[i],
                        ipc::from_bytes<control::talk::Usage>(wire::view(reply.getStatus().getUsage()))};
        });
    calls.add(state_->in_time(kj::mv(heard)).catch_([](kj::Exception&&) {}));
  }
  wire::await(kj::joinPromises(calls.finish()), state_->io.waitScope);
  for (std::optional<control::Observed>& answer : answers) {
    if (answer) sight.nodes.push_back(std::move(*answer));
  }
  return sight;
}

void ClusterView::tell(const control::talk::Outlook& outlook) {
  auto call = state_->head.control().setOutlookRequest();
  call.setOutlook(wire::data(ipc::to_bytes(outlook)));
  wire::await(state_->in_time(call.send().ignoreResult()), state_->io.waitScope);
}

void ClusterView::drain(NodeId node, Duration within) {
  auto call = state_->head.control().drainNodeRequest();
  call.setNode(number(node));
  call.setWithinMs(std::max<int64_t>(0, within / 1ms));
  wire::await(state_->in_time(call.send().ignoreResult()), state_->io.waitScope);
}

}  // namespace rt::autoscaler
