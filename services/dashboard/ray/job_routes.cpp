// Ray's Jobs API. Ray's client wants 200 for every success, and exactly these keys in the small replies.
#include <fmt/core.h>

#include <charconv>

#include "base/failure.hpp"
#include "ray/ray.hpp"
#include "ray/submission.hpp"
#include "service/install.hpp"
#include "service/sockets.hpp"
#include "service/working_dir.hpp"
#include "wire/convert.hpp"

namespace rt::dashboard {
namespace {

using routes::error_response;
using routes::json_response;
using routes::Response;
using routes::Routes;

/// Of the API, and of the newest client that rt is tested with.
constexpr const char* api_version = "4";
constexpr const char* ray_version = "2.61.0";

Response reply(std::string_view key, Json value) {
  return json_response(Json::object().set(key, std::move(value)));
}

kj::Promise<Response> version(Routes& cluster) {
  return cluster.head().control().describeRequest().send().then([](auto&& described) {
    return json_response(Json::object()
                             .set("version", api_version)
                             .set("ray_version", ray_version)
                             .set("ray_commit", "rt-" RT_VERSION)
                             .set("session_name", wire::read(described.getClusterId())));
  });
}

/// A link of its own, since the head's heartbeats would wait behind a large working folder.
kj::Promise<kj::Own<wire::Link>> dial_raylet(routes::Head& head) {
  return head.control().getRayletRequest().send().then([&head](auto&& found) {
    return wire::connect(head.io, head.identity,
                         service::reachable_address(wire::read(found.getAddress()), head.address),
                         wire::default_connect_timeout, "the head's node");
  });
}

kj::Promise<Response> send_job(wire::Link& raylet, const Submission& submission, const std::string& files) {
  auto ask = raylet.peer().castAs<proto::Raylet>().submitRequest();
  auto spec = ask.initSpec();
  spec.setName(wire::text(submission.name));
  spec.setLibrary(
      wire::data(read_file(service::Install::of_this_program().library_folder() + "/entrypoint.so")));
  spec.setFiles(wire::data(files));
  wire::write(spec.initArgv(submission.argv.size()), submission.argv);
  wire::write(spec.initVariables(submission.variables.size()), submission.variables);
  spec.setSubmissionId(wire::text(submission.id));
  spec.setSubmission(wire::text(submission.details.dump()));
  return ask.send().then([id = submission.id](auto&&) {
    return json_response(Json::object().set("job_id", id).set("submission_id", id));
  });
}

kj::Promise<Response> start(Routes& cluster, const Submission& submission, std::string files) {
  if (files.empty() && !submission.package.empty())
    return error_response(400, fmt::format("the package {} has not been uploaded", submission.package));
  return dial_raylet(cluster.head()).then([submission, files = std::move(files)](kj::Own<wire::Link> link) {
    return send_job(*link, submission, files).attach(kj::mv(link));
  });
}

kj::Promise<Response> submit(Routes& cluster, Packages& packages, const Call& call) {
  Submission submission;
  try {
    submission = read_submission(call.body);
  } catch (const Failure& failure) {
    return error_response(400, failure.what());
  }
  kj::Promise<std::string> files =
      submission.package.empty() ? std::string() : packages.archive(submission.package);
  return files.then(
      [&cluster, submission](std::string archive) { return start(cluster, submission, std::move(archive)); });
}

kj::Promise<Response> show(Routes& cluster, JobReader job) {
  return describe_jobs(cluster, {job}).then([](const Json& one) {
    return json_response(one.items().front());
  });
}

/// `job_action` is what follows the job's number in rt's own route.
kj::Promise<Response> relay(Routes& cluster, const char* method, JobReader job, const char* job_action,
                            const char* key) {
  routes::Request request{method, {"api", "rt", "jobs", std::to_string(job.getId())}};
  if (job_action != nullptr) request.path.emplace_back(job_action);
  return cluster.handle(request).then(
      [key](const Response& done) { return done.status == 200 ? reply(key, true) : done; });
}

kj::Promise<Response> stop(Routes& cluster, JobReader job) {
  if (job.getOutcome().getState() != proto::JobState::RUNNING) return reply("stopped", false);
  return relay(cluster, "POST", job, "stop", "stopped");
}

kj::Promise<Response> erase(Routes& cluster, JobReader job) {
  return relay(cluster, "DELETE", job, nullptr, "deleted");
}

kj::Promise<Response> logs(Routes& cluster, JobReader job) {
  return read_log(cluster.head(), job).then([](std::string text) { return reply("logs", std::move(text)); });
}

kj::Promise<Response> only_exists(Routes&, JobReader) { return Response(); }

const std::string& job_in(const Call& call) { return call.address.path.at(2); }

Route::Answer of_job(Routes& cluster, kj::Promise<Response> (*action)(Routes&, JobReader)) {
  return guarded(cluster, [&cluster, action](Call& call) {
    return find_job(cluster.head(), job_in(call))
        .then([&cluster, action, &call](auto&& found) -> kj::Promise<Response> {
          if (found.hasJob()) return action(cluster, found.getJob());
          return error_response(404, fmt::format("there is no job `{}`", job_in(call)));
        });
  });
}

kj::Promise<Response> use_package(Packages& packages, Call& call) {
  const std::string& name = call.address.path.back();
  if (!Packages::is_valid_name(name))
    return error_response(400,
                          "a package must be a zip, and its name may have letters, digits and any of _ - .");
  if (call.method == "GET")
    return packages.has(name) ? json_response(Json::object())
                              : error_response(404, "there is no such package");
  return packages.put(name, std::move(call.body)).then([](const std::string& flaw) {
    return flaw.empty() ? json_response(Json::object()) : error_response(400, flaw);
  });
}

}  // namespace

kj::Promise<capnp::Response<proto::Control::GetJobResults>> find_job(routes::Head& head,
                                                                     const std::string& id) {
  auto ask = head.control().getJobRequest();
  ask.setSubmissionId(wire::text(id));
  if (uint32_t number = 0;
      std::from_chars(id.data(), id.data() + id.size(), number).ptr == id.data() + id.size())
    ask.setJob(number);
  return ask.send();
}

void add_job_routes(Site& site, Routes& cluster, Packages& packages) {
  const auto package = [&packages](Call& call) { return use_package(packages, call); };
  site.add({{"GET", "/api/version", "The version of Ray's API that is served"},
            guarded(cluster, [&cluster](Call&) { return version(cluster); })});
  site.add({{"GET", "/api/packages/gcs/{name}", "Whether a package has been uploaded: 200 or 404"}, package});
  site.add({.info = {"PUT", "/api/packages/gcs/{name}", "Upload a working folder, as NAME.zip"},
            .answer = package,
            .needs = Standing::bearer,
            .body = {"application/zip", service::max_archive_bytes}});
  site.add({.info = {"POST", "/api/jobs/", "Submit a shell line as a job; gives `submission_id`"},
            .answer = guarded(cluster,
                              [&cluster, &packages](Call& call) { return submit(cluster, packages, call); }),
            .needs = Standing::bearer,
            .body = {"application/json", max_submission_bytes, submission_schema}});
  site.add({{"GET", "/api/jobs/", "All jobs, as Ray's JobDetails"}, guarded(cluster, [&cluster](Call&) {
              return describe_all_jobs(cluster).then([](const Json& all) { return json_response(all); });
            })});
  site.add({{"GET", "/api/jobs/{id}", "One job, by its submission id or its number"}, of_job(cluster, show)});
  site.add({{"DELETE", "/api/jobs/{id}", "Remove an ended job; gives `deleted`"}, of_job(cluster, erase)});
  site.add({{"POST", "/api/jobs/{id}/stop", "Stop a job and wait for its end; gives `stopped`"},
            of_job(cluster, stop)});
  site.add({{"GET", "/api/jobs/{id}/logs", "A job's output so far; gives `logs`"}, of_job(cluster, logs)});
  site.add({.info = {"GET", "/api/jobs/{id}/logs/tail",
                     "A WebSocket of a job's output, which closes when the job ends"},
            .answer = of_job(cluster, only_exists),
            .talk = [&cluster](const Call& call, kj::WebSocket& socket) {
              return tail_log(cluster.head(), job_in(call), socket);
            }});
}

}  // namespace rt::dashboard
