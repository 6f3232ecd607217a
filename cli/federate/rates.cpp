#include "federate/rates.hpp"

#include <algorithm>

namespace rt::cli {
namespace {

using federated::Optimizer;
using federated::Schedule;

void read_schedule(const Section& server, federated::Settings& settings) {
  const std::vector<std::string> keys{"gamma", "step_size", "milestones", "peak_lr", "floor_lr",
                                      "sr",    "si",        "sf",         "patience"};
  std::vector<std::string> known{"type", "step_interval"};
  known.insert(known.end(), keys.begin(), keys.end());
  const Section section = server.part("annealing_config", known);
  if (!section) return;
  Schedule& schedule = settings.schedule;
  const std::optional<size_t> kind = section.file().one_of(
      section.require("type"),
      {"constant", "step_lr", "multi_step_lr", "rampup-keep-expdecay-keep", "val_loss", "cosine"});
  if (!kind) return;
  schedule.kind = static_cast<Schedule::Kind>(*kind);
  section.only("step_interval", "epoch");
  const std::vector<std::vector<std::string>> used_by_kind{{},
                                                           {"gamma", "step_size"},
                                                           {"gamma", "milestones"},
                                                           {"peak_lr", "floor_lr", "sr", "si", "sf"},
                                                           {"gamma", "patience"},
                                                           {"step_size", "floor_lr"}};
  for (const std::string& key : keys) {
    const bool is_used = std::ranges::count(used_by_kind[*kind], key) > 0;
    const bool has_default = key == "gamma" || key == "patience" || schedule.kind == Schedule::Kind::cosine;
    if (!is_used) section.skip(key.c_str(), "this `type` has no use for it");
    if (is_used && !has_default) section.require(key.c_str());
  }
  section.read("gamma", schedule.gamma);
  section.read("floor_lr", schedule.floor);
  schedule.period = schedule.kind == Schedule::Kind::cosine ? settings.rounds : 10;
  section.read(schedule.kind == Schedule::Kind::plateau ? "patience" : "step_size", schedule.period,
               schedule.kind == Schedule::Kind::plateau ? 0 : 1);
  schedule.milestones = section.integers("milestones");
  if (schedule.kind != Schedule::Kind::ramp) return;
  section.read("peak_lr", settings.optimizer.rate);
  schedule.milestones.clear();
  for (const char* key : {"sr", "si", "sf"}) section.read(key, schedule.milestones.emplace_back(), 0);
}

}  // namespace

void read_server_optimizer(const Section& server, federated::Settings& settings) {
  const Section section =
      server.part("optimizer_config", {"type", "lr", "momentum", "weight_decay", "betas", "eps"},
                  {"amsgrad", "nesterov", "dampening"});
  Optimizer& optimizer = settings.optimizer;
  optimizer.kind = static_cast<Optimizer::Kind>(
      section.file()
          .one_of(section.require("type"), {"sgd", "adam", "adamW", "adamax", "yogi", "lamb"})
          .value_or(0));
  const bool is_sgd = optimizer.kind == Optimizer::Kind::sgd;
  if (!is_sgd) optimizer.rate = 1e-3;
  if (optimizer.kind == Optimizer::Kind::yogi) optimizer.epsilon = 1e-3;
  section.read("lr", optimizer.rate);
  section.read("weight_decay", optimizer.weight_decay);
  for (const char* key : {"momentum", "betas", "eps"}) {
    if (is_sgd != (std::string_view(key) == "momentum")) section.skip(key, "this `type` has no use for it");
  }
  section.read("momentum", optimizer.momentum, 0, 1);
  section.read("eps", optimizer.epsilon, 1e-30);
  if (const Setting* betas = section.find("betas"); betas != nullptr && betas->children.size() != 2) {
    section.file().complain(*betas, "it must be a list of two numbers, as in [0.9, 0.999]");
  } else if (betas != nullptr) {
    optimizer.beta1 = section.file().number(&betas->children[0], 0, 0.999999).value_or(0);
    optimizer.beta2 = section.file().number(&betas->children[1], 0, 0.999999).value_or(0);
  }
  read_schedule(server, settings);
}

void read_local_optimizer(const Section& parent, federated::Lesson& lesson) {
  const Section section = parent.part("optimizer_config", {"type", "lr", "momentum", "weight_decay"},
                                      {"amsgrad", "nesterov", "dampening", "betas", "eps"});
  lesson.uses_adam = section.file().one_of(section.find("type"), {"sgd", "adam"}) == 1;
  section.read("lr", lesson.rate);
  section.read("weight_decay", lesson.weight_decay);
  lesson.uses_adam ? section.skip("momentum", "this `type` has no use for it")
                   : section.read("momentum", lesson.momentum, 0, 1);
}

}  // namespace rt::cli
