/// The job behind `rt federate`.

#include <atomic>
#include <csignal>
#include <rt/federated/federated.hpp>

#include "base/failure.hpp"
#include "base/files.hpp"
#include "federate_request.hpp"
#include "packed.hpp"
#include "settings.hpp"

namespace rt::jobs {
namespace {

std::atomic<bool> is_stopping = false;

federated::Data load(const FederateRequest& request) {
  federated::Data data = federated::load(request.sources);
  if (request.inputs != 0 && request.inputs != static_cast<int64_t>(data.train.width()))
    throw Failure("`input_dim` is " + std::to_string(request.inputs) + ", but a sample of " +
                  request.sources.train + " has " + std::to_string(data.train.width()) + " numbers");
  if (request.outputs != 0 && request.outputs < data.classes)
    throw Failure("`output_dim` is " + std::to_string(request.outputs) + ", but " + request.sources.train +
                  " has " + std::to_string(data.classes) + " classes");
  if (data.classes > 0) data.classes = std::max(data.classes, request.outputs);
  return data;
}

int federate(const Settings& settings) {
  const auto request = unpack<FederateRequest>(settings.text("request").value());
  federated::Options options{.model = request.model,
                             .workers = request.workers,
                             .cpus_per_worker = request.cpus_per_worker,
                             .gpus_per_worker = request.gpus_per_worker,
                             .out = settings.text("out").value(),
                             .resume = request.resume,
                             .should_stop = [] { return is_stopping.load(); }};
  if (!request.script_path.empty()) options.model.script = read_file(request.script_path);
  const federated::Result result = federated::run(load(request), request.settings, options);
  if (result.model_file.empty()) {
    std::fprintf(stderr, "stopped; with --resume, the same command goes on from the checkpoint in %s\n",
                 options.out.c_str());
    return 1;
  }
  std::fprintf(stderr, "saved the model and the metrics in %s\n", options.out.c_str());
  std::fputs((settings.has("json") ? result.json() : result.summary()).c_str(), stdout);
  return 0;
}

}  // namespace
}  // namespace rt::jobs

int main(int argc, char** argv) {
  std::signal(SIGTERM, [](int) { rt::jobs::is_stopping = true; });
  return rt::jobs::run_built_in(argc, argv, rt::jobs::federate);
}
