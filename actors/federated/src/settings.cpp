#include <cmath>
#include <rt/api/errors.hpp>
#include <rt/federated/settings.hpp>

namespace rt::federated {
namespace {

void require(bool holds, const std::string& rule) {
  if (!holds) throw InvalidArgument("cannot simulate: " + rule);
}

void check_lesson(const Lesson& lesson) {
  require(lesson.epochs >= 1 && lesson.batch_size >= 1 && lesson.max_samples >= 1,
          "epochs, the batch size and the most samples must be at least 1");
  require(lesson.rate >= 0 && lesson.momentum >= 0 && lesson.weight_decay >= 0 && lesson.mu >= 0,
          "a client's rate, momentum, decay and mu must not be negative");
}

}  // namespace

double Privacy::local_deviation() const { return std::sqrt(2 * std::log(1.25 / delta)) * clip / epsilon; }

void Settings::check() const {
  require(rounds >= 1 && clients_per_round >= 1 && validate_every >= 1 && test_every >= 1,
          "rounds, clients a round and how often to evaluate must be at least 1");
  check_lesson(client);
  if (replay) check_lesson(*replay);
  require(drop_chance >= 0 && drop_chance < 1 && stale_chance >= 0 && stale_chance <= 1,
          "a chance must be from 0 to 1");
  require(
      optimizer.rate >= 0 && optimizer.beta1 >= 0 && optimizer.beta1 < 1 && optimizer.beta2 >= 0 &&
          optimizer.beta2 < 1 && optimizer.epsilon > 0,
      "the server's rate must not be negative, its betas must be from 0 to under 1, and its epsilon above 0");
  require(schedule.period >= 1 || schedule.kind == Schedule::Kind::plateau,
          "a schedule's period must be at least 1");
  const std::vector<int64_t>& marks = schedule.milestones;
  require(schedule.kind != Schedule::Kind::ramp ||
              (marks.size() == 3 && marks[0] <= marks[1] && marks[1] < marks[2] && schedule.floor > 0),
          "a ramp needs three rounds in rising order, and a floor above 0");
  require(quantisation.bits >= 0 && quantisation.bits <= 16 && quantisation.sparsity >= 0 &&
              quantisation.sparsity < 1 && (quantisation.bits > 0 || quantisation.sparsity == 0),
          "quantisation takes 1 to 16 bits, and a sparsity from 0 to under 1");
  require(!privacy.is_on() || (privacy.clip > 0 && privacy.delta > 0 && privacy.delta < 1),
          "privacy needs a clip above 0, and a delta between 0 and 1");
  require((!privacy.is_local || privacy.epsilon > 0) && (!privacy.is_global || privacy.sigma > 0),
          "privacy's epsilon and sigma must be above 0");
}

}  // namespace rt::federated
