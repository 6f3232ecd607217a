// Each method turns a call into a request of the core, and the core's answer into results.
#include "control_server.hpp"

#include <fmt/core.h>

#include "base/log.hpp"
#include "journal/rows.hpp"
#include "wire/convert.hpp"
#include "wire/link.hpp"

namespace rt::control {
namespace {

/// Only its node holds it, so it is destroyed when that node's link closes.
class Registration final : public proto::Registration::Server {
 public:
  Registration(Store& store, RayletDirectory& raylets, Owner owner)
      : store_(store), raylets_(raylets), owner_(owner) {}
  ~Registration() {
    log_info(fmt::format("node {} has gone", number(owner_.node)));
    raylets_.remove(owner_);
    store_.node_lost(owner_);
  }

 private:
  Store& store_;
  RayletDirectory& raylets_;
  Owner owner_;
};

template <class List, class Record>
void write_all(List list, const std::vector<Record>& records) {
  for (size_t i = 0; i < records.size(); ++i) journal::write(list[i], records[i]);
}

class ControlServer final : public proto::Control::Server {
 public:
  ControlServer(Store& store, RayletDirectory& raylets, std::string dashboard_url)
      : store_(store), raylets_(raylets), dashboard_url_(std::move(dashboard_url)) {}

 private:
  /// One function type for all continuations, since each instance of `then` is slow to compile.
  kj::Promise<void> ask(
      Request request, std::function<void(const Answer&)> respond = [](const Answer&) {}) {
    return store_.ask(std::move(request)).then(std::move(respond));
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
      results.setDashboardUrl(wire::text(dashboard_url_));
    });
  }

  kj::Promise<void> registerNode(RegisterNodeContext context) override {
    RegisterNode request{journal::read(context.getParams().getInfo())};
    return ask(std::move(request), [this, context](const Answer& answer) mutable {
      const auto& [owner, cluster] = std::get<Registered>(answer);
      log_info(
          fmt::format("node {} has registered, in incarnation {}", number(owner.node), owner.incarnation));
      raylets_.add(owner, context.getParams().getRaylet());
      auto results = context.getResults();
      wire::write(results.initOwner(), owner);
      results.setEpoch(cluster.epoch);
      results.setClusterId(wire::text(cluster.cluster_id));
      results.setRegistration(kj::heap<Registration>(store_, raylets_, owner));
    });
  }

  kj::Promise<void> listNodes(ListNodesContext context) override {
    return ask(ListNodes{}, [context](const Answer& answer) mutable {
      const auto& nodes = std::get<std::vector<NodeRecord>>(answer);
      write_all(context.getResults().initNodes(nodes.size()), nodes);
    });
  }

  kj::Promise<void> getRaylet(GetRayletContext context) override {
    return raylets_.find(NodeId{context.getParams().getNode()})
        .then([context](proto::Raylet::Client raylet) mutable {
          context.getResults().setRaylet(kj::mv(raylet));
        });
  }

  kj::Promise<void> addJob(AddJobContext context) override {
    auto params = context.getParams();
    AddJob request{.owner = wire::read(params.getOwner()),
                   .request_id = params.getRequestId(),
                   .name = wire::read(params.getName()),
                   .argv = wire::read(params.getArgv()),
                   .library = {.bytes = std::string(wire::view(params.getLibrary()))}};
    context.releaseParams();
    return ask(std::move(request), [context](const Answer& answer) mutable {
      const auto& job = std::get<JobRecord>(answer);
      context.getResults().setJob(number(job.id));
      context.getResults().setLibraryHash(wire::text(job.library_hash));
    });
  }

  kj::Promise<void> finishJob(FinishJobContext context) override {
    auto params = context.getParams();
    return ask(
        FinishJob{JobId{params.getJob()}, wire::read(params.getOutcome()), wire::read(params.getTasks())});
  }

  kj::Promise<void> listJobs(ListJobsContext context) override {
    return ask(ListJobs{context.getParams().getLimit()}, [context](const Answer& answer) mutable {
      const auto& jobs = std::get<std::vector<JobRecord>>(answer);
      write_all(context.getResults().initJobs(jobs.size()), jobs);
    });
  }

  kj::Promise<void> getJob(GetJobContext context) override {
    return ask(GetJob{JobId{context.getParams().getJob()}}, [context](const Answer& answer) mutable {
      if (const auto* job = std::get_if<JobRecord>(&answer))
        journal::write(context.getResults().initJob(), *job);
    });
  }

  kj::Promise<void> deleteJob(DeleteJobContext context) override {
    return ask(DeleteJob{JobId{context.getParams().getJob()}});
  }

  kj::Promise<void> getLibrary(GetLibraryContext context) override {
    return store_.library(wire::read(context.getParams().getHash()))
        .then([context](const std::string& bytes) mutable {
          context.getResults().setLibrary(wire::data(bytes));
        });
  }

  kj::Promise<void> claimName(ClaimNameContext context) override {
    auto params = context.getParams();
    return ask(ClaimName{wire::read(params.getName()), journal::read(params.getHolder())},
               [context](const Answer& answer) mutable {
                 journal::write(context.getResults().initHolder(), std::get<NameHolder>(answer));
               });
  }

  kj::Promise<void> releaseName(ReleaseNameContext context) override {
    auto params = context.getParams();
    return ask(ReleaseName{wire::read(params.getName()), wire::read(params.getActor())});
  }

  kj::Promise<void> findName(FindNameContext context) override {
    return ask(FindName{wire::read(context.getParams().getName())}, [context](const Answer& answer) mutable {
      if (const auto* holder = std::get_if<NameHolder>(&answer)) {
        journal::write(context.getResults().initHolder(), *holder);
      }
    });
  }

  Store& store_;
  RayletDirectory& raylets_;
  std::string dashboard_url_;
};

}  // namespace

proto::Control::Client control_server(Store& store, RayletDirectory& raylets, std::string dashboard_url) {
  return kj::heap<ControlServer>(store, raylets, std::move(dashboard_url));
}

}  // namespace rt::control
