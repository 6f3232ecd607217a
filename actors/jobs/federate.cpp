/// The job behind `rt federate`.

#include <rt/federated/federated.hpp>

#include "base/failure.hpp"
#include "base/files.hpp"
#include "built_in.hpp"
#include "common/words.hpp"
#include "federate_request.hpp"
#include "live_lines.hpp"
#include "packed.hpp"

namespace rt::jobs {
namespace {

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

federated::Result simulate(const FederateRequest& request, const Settings& settings) {
  LiveLines live(settings);
  const int64_t rounds = request.settings.rounds;
  const auto show = [&](const federated::Round& round) {
    live.say(describe(round, request.settings));
    live.show_progress(static_cast<double>(round.number) / static_cast<double>(rounds),
                       common::printed("%ld of %ld rounds", round.number, rounds));
  };
  federated::Options options{.model = request.model,
                             .workers = request.workers,
                             .cpus_per_worker = request.cpus_per_worker,
                             .gpus_per_worker = request.gpus_per_worker,
                             .out = settings.text("out").value(),
                             .resume = request.resume,
                             .on_round = show,
                             .on_notice = [&](const std::string& notice) { live.note(notice); },
                             .should_stop = is_asked_to_stop};
  if (!request.script_path.empty()) options.model.script = read_file(request.script_path);
  return federated::run(load(request), request.settings, options);
}

int federate(const Settings& settings) {
  const auto request = unpack<FederateRequest>(settings.text("request").value());
  const federated::Result result = simulate(request, settings);
  const bool is_whole = !result.model_file.empty();
  const std::string out = settings.text("out").value();
  if (is_whole) {
    std::fprintf(stderr, "saved the model and the metrics in %s\n", out.c_str());
  } else {
    std::fprintf(stderr, "the checkpoint is in %s; %sthe same command resumes from it\n", out.c_str(),
                 request.resume.value_or(true) ? "" : "with --resume, ");
  }
  std::fputs((settings.has("json") ? result.json() : result.summary()).c_str(), stdout);
  return is_whole ? 0 : stopped_status;
}

}  // namespace
}  // namespace rt::jobs

int main(int argc, char** argv) {
  rt::jobs::stop_gently();
  return rt::jobs::run_built_in(argc, argv, rt::jobs::federate);
}
