// Each method turns a call into a request of the core, and the core's answer into results.
#include "control_server.hpp"

#include <fmt/core.h>

#include "base/log.hpp"
#include "ipc/codec.hpp"
#include "journal/rows.hpp"
#include "service/sign_in.hpp"
#include "service/sockets.hpp"
#include "wire/convert.hpp"
#include "wire/errors.hpp"

namespace rt::control {
namespace {

constexpr Duration dial_back_timeout = 5s;
constexpr uint64_t max_drain_ms = uint64_t{1} << 40;

/// The advice that follows the first line of the error is for one who dials a head.
kj::Exception unreachable(const kj::Exception& error) {
  const std::string message = wire::message_of(error);
  return wire::refusal("the head was reached, but when it dials back it " +
                       message.substr(0, message.find('\n')) +
                       "\n  let the head's host reach that address; `--port` fixes the port, for a firewall");
}

template <class List, class Record>
void write_all(List list, const std::vector<Record>& records) {
  for (size_t i = 0; i < records.size(); ++i) journal::write(list[i], records[i]);
}

class ControlServer final : public proto::Control::Server {
 public:
  explicit ControlServer(ServerParts parts) : parts_(parts) {}

 private:
  /// One function type for all continuations, since each instance of `then` is slow to compile.
  kj::Promise<void> ask(
      Request request, std::function<void(const Answer&)> respond = [](const Answer&) {}) {
    return parts_.store.ask(std::move(request)).then(std::move(respond));
  }

  kj::Promise<void> hello(HelloContext context) override {
    wire::introduce(context.getResults());
    return kj::READY_NOW;
  }

  kj::Promise<void> describe(DescribeContext context) override {
    return ask(Describe{}, [this, context](const Answer& answer) mutable {
      const auto& cluster = std::get<ClusterRecord>(answer);
      auto results = context.getResults();
      results.setClusterId(wire::text(cluster.cluster_id));
      results.setEpoch(cluster.epoch);
      const std::string& bound = parts_.settings.dashboard_address;
      results.setDashboardUrl(wire::text(service::dashboard_url(parts_.settings)));
      results.setAutoscaler(wire::text(autoscaler_note_));
      results.setDashboardIsLocal(bound.empty() || service::Endpoint::parse(bound).is_loopback());
    });
  }

  kj::Promise<void> makeSignInPath(MakeSignInPathContext context) override {
    context.getResults().setPath(wire::text(service::make_sign_in_path(service::Home(parts_.settings.home))));
    return kj::READY_NOW;
  }

  /// Peers will have to dial this node, so one that cannot be dialled had better learn it now.
  kj::Promise<void> dial_back(const NodeInfo& node) {
    if (node.is_head) return kj::READY_NOW;
    return wire::connect(parts_.io, parts_.identity, node.address, dial_back_timeout, "the node " + node.name)
        .then([](kj::Own<wire::Link>) { return kj::Promise<void>(kj::READY_NOW); },
              [](kj::Exception&& error) {
                kj::Exception refusal = unreachable(error);
                log_info(wire::message_of(refusal));
                return kj::Promise<void>(kj::mv(refusal));
              });
  }

  kj::Promise<void> registerNode(RegisterNodeContext context) override {
    const NodeInfo info = journal::read(context.getParams().getInfo());
    return dial_back(info).then([this, info, context] {
      return ask(RegisterNode{info}, [this, context = context](const Answer& answer) mutable {
        const auto& node = std::get<Registered>(answer);
        log_info(fmt::format("node {} ({}) has registered at {}, in incarnation {}", number(node.owner.node),
                             node.name, node.address, node.owner.incarnation));
        parts_.raylets.add(node, context.getParams().getRaylet());
        auto results = context.getResults();
        wire::write(results.initOwner(), node.owner);
        results.setEpoch(node.cluster.epoch);
        results.setClusterId(wire::text(node.cluster.cluster_id));
        results.setName(wire::text(node.name));
      });
    });
  }

  kj::Promise<void> resumeNode(ResumeNodeContext context) override {
    auto params = context.getParams();
    return ask(ResumeNode{wire::read(params.getOwner()), wire::read(params.getClusterId())},
               [this, context](const Answer& answer) mutable {
                 if (const auto* node = std::get_if<Registered>(&answer)) {
                   return parts_.raylets.add(*node, context.getParams().getRaylet());
                 }
                 const auto& fenced = std::get<talk::Fenced>(std::get<talk::Answer>(answer));
                 context.getResults().setFenced(wire::text(fenced.reason));
               });
  }

  kj::Promise<void> ask(AskContext context) override {
    auto params = context.getParams();
    NodeAsks request{wire::read(params.getOwner()),
                     ipc::from_bytes<talk::Question>(wire::view(params.getQuestion()))};
    return ask(std::move(request), [context](const Answer& answer) mutable {
      context.getResults().setAnswer(wire::data(ipc::to_bytes(std::get<talk::Answer>(answer))));
    });
  }

  kj::Promise<void> drainNode(DrainNodeContext context) override {
    auto params = context.getParams();
    return ask(DrainNode{NodeId{params.getNode()},
                         std::chrono::milliseconds(std::min(params.getWithinMs(), max_drain_ms))});
  }

  kj::Promise<void> setOutlook(SetOutlookContext context) override {
    auto outlook = ipc::from_bytes<talk::Outlook>(wire::view(context.getParams().getOutlook()));
    autoscaler_note_ = outlook.note;
    return ask(SetOutlook{std::move(outlook)});
  }

  kj::Promise<void> listNodes(ListNodesContext context) override {
    return ask(ListNodes{}, [context](const Answer& answer) mutable {
      const auto& nodes = std::get<std::vector<NodeRecord>>(answer);
      write_all(context.getResults().initNodes(nodes.size()), nodes);
    });
  }

  /// A dead node is not worth waiting for, unless it is the head's, which is always restarted.
  kj::Promise<void> refuse_if_dead(NodeId id) {
    if (id == NodeId{} || parts_.raylets.has(id)) return kj::READY_NOW;
    return ask(GetNode{id}, [id](const Answer& answer) {
      const auto& found = std::get<std::vector<NodeRecord>>(answer);
      if (found.empty()) throw Failure(fmt::format("node {} is not a part of the cluster", number(id)));
      if (found[0].alive || found[0].info.is_head) return;
      throw Failure(fmt::format("node {} ({}) is no longer a part of the cluster: {}", number(id),
                                found[0].info.name, found[0].cause_of_death));
    });
  }

  kj::Promise<void> getRaylet(GetRayletContext context) override {
    const auto node = NodeId{context.getParams().getNode()};
    return refuse_if_dead(node)
        .then([this, node] { return parts_.raylets.find(node); })
        .then([context](RayletDirectory::Entry found) mutable {
          context.getResults().setRaylet(kj::mv(found.raylet));
          context.getResults().setAddress(wire::text(found.address));
        });
  }

  kj::Promise<void> addJob(AddJobContext context) override {
    auto params = context.getParams();
    AddJob request{.owner = wire::read(params.getOwner()),
                   .request_id = params.getRequestId(),
                   .name = wire::read(params.getName()),
                   .argv = wire::read(params.getArgv()),
                   .library = {.bytes = std::string(wire::view(params.getLibrary()))},
                   .files = {.bytes = std::string(wire::view(params.getFiles()))},
                   .priority = params.getPriority(),
                   .submission_id = wire::read(params.getSubmissionId()),
                   .submission = wire::read(params.getSubmission()),
                   .parent = JobId{params.getParent()}};
    context.releaseParams();
    return ask(std::move(request), [context](const Answer& answer) mutable {
      const auto& job = std::get<JobRecord>(answer);
      context.getResults().setJob(number(job.id));
      context.getResults().setLibraryHash(wire::text(job.library_hash));
      context.getResults().setFilesHash(wire::text(job.files_hash));
      context.getResults().setAdmitted(!job.queued);
    });
  }

  kj::Promise<void> admitJob(AdmitJobContext context) override {
    const uint32_t id = context.getParams().getJob();
    return ask(GetJob{JobId{id}}, [context, id](const Answer& answer) mutable {
      const auto* job = std::get_if<JobRecord>(&answer);
      if (job == nullptr || !job->running()) throw Failure(fmt::format("job {} has ended", id));
      context.getResults().setAdmitted(!job->queued);
    });
  }

  kj::Promise<void> finishJob(FinishJobContext context) override {
    auto params = context.getParams();
    return ask(FinishJob{JobId{params.getJob()}, wire::read(params.getOutcome()),
                         wire::read(params.getTasks()), std::string(wire::view(params.getLastOutput()))});
  }

  kj::Promise<void> listJobs(ListJobsContext context) override {
    return ask(ListJobs{context.getParams().getLimit()}, [context](const Answer& answer) mutable {
      const auto& jobs = std::get<std::vector<JobRecord>>(answer);
      write_all(context.getResults().initJobs(jobs.size()), jobs);
    });
  }

  kj::Promise<void> getJob(GetJobContext context) override {
    auto params = context.getParams();
    return ask(GetJob{JobId{params.getJob()}, wire::read(params.getSubmissionId())},
               [context](const Answer& answer) mutable {
                 if (const auto* job = std::get_if<JobRecord>(&answer))
                   journal::write(context.getResults().initJob(), *job);
               });
  }

  kj::Promise<void> deleteJob(DeleteJobContext context) override {
    return ask(DeleteJob{JobId{context.getParams().getJob()}});
  }

  kj::Promise<void> getLibrary(GetLibraryContext context) override {
    return parts_.store.library(wire::read(context.getParams().getHash()))
        .then([context](const std::string& bytes) mutable {
          context.getResults().setLibrary(wire::data(bytes));
        });
  }

  ServerParts parts_;
  std::string autoscaler_note_;
};

}  // namespace

proto::Control::Client control_server(ServerParts parts) { return kj::heap<ControlServer>(parts); }

}  // namespace rt::control
