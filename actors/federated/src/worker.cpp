#include "worker.hpp"

#include <algorithm>
#include <numeric>

#include "base/time.hpp"
#include "plugins.hpp"

namespace rt::federated {
namespace {

/// A softmax weight is held within this many powers of e of the usual one, which keeps the sum in range.
constexpr double least_exponent = -14;
constexpr double most_exponent = 7;

std::unique_ptr<Model> make_model(Kit& kit) {
  kit.task.has_gpu = !context().gpu_ids.empty();
  auto* make = local(kit.make_model);
  return make != nullptr ? make(kit.task) : make_built_in(kit.model, kit.task);
}

}  // namespace

void Harvest::add(Harvest other, const Arithmetic& arithmetic) {
  fresh.add(std::move(other.fresh), arithmetic);
  stale.add(std::move(other.stale), arithmetic);
  tallies.insert(tallies.end(), other.tallies.begin(), other.tallies.end());
  seconds.insert(seconds.end(), other.seconds.begin(), other.seconds.end());
  upload_bytes += other.upload_bytes;
}

Worker::Worker(Kit kit)
    : kit_(std::move(kit)), model_(make_model(kit_)), arithmetic_(kit_.arithmetic(model_->layers())) {}

std::vector<float> Worker::current_weights() const {
  std::vector<float> weights(arithmetic_.size());
  model_->get(weights);
  return weights;
}

Samples Worker::samples_of(const Stretch& stretch) {
  auto found = shards_.find(stretch.shard);
  if (found == shards_.end()) {
    const Shard& shard = kit_.shards.at(stretch.shard);
    found = shards_
                .emplace(stretch.shard,
                         Opened{rt::view(shard.numbers), rt::view(shard.bytes), rt::view(shard.labels)})
                .first;
  }
  const auto& [numbers, bytes, labels] = found->second;
  const size_t start = std::accumulate(kit_.task.shape.begin(), kit_.task.shape.end(), size_t{stretch.first},
                                       std::multiplies());
  return {
      stretch.count,
      bytes.empty() ? static_cast<const void*>(numbers.span().data() + start) : bytes.span().data() + start,
      !bytes.empty(), labels.empty() ? nullptr : labels.span().data() + stretch.first};
}

double Worker::weigh(const Client& client, const Call& call, std::span<float> update) const {
  if (auto* own = local(kit_.on_client)) return own(client, update);
  const Settings& settings = kit_.settings;
  // Under privacy nothing may rest on the others' data, and nobody may count for more than another.
  if (settings.privacy.is_on()) return std::exp(-settings.softmax_beta.value_or(0) * client.loss);
  if (!settings.softmax_beta) return static_cast<double>(client.samples) / call.usual_samples;
  return std::exp(
      std::clamp(*settings.softmax_beta * (call.usual_loss - client.loss), least_exponent, most_exponent));
}

bool Worker::submit(const Client& client, const Call& call, std::vector<float>& update, Sum& sum,
                    int64_t& upload_bytes) const {
  const Settings& settings = kit_.settings;
  double weight = weigh(client, call, update);
  bool is_sound = std::isfinite(client.loss);
  if (settings.privacy.is_on()) {
    for (float& value : update) value = static_cast<float>(value * weight);
    weight = 1;
    clip(update, settings.privacy.clip);
    // Staying away would tell of its data.
    if (!is_sound || !arithmetic_.can_add(update, weight)) std::ranges::fill(update, 0);
    is_sound = true;
    if (settings.privacy.is_local)
      Chance(settings.seed, For::noise, call.round, client.id)
          .add_noise(update, settings.privacy.local_deviation());
  }
  if (!is_sound || !arithmetic_.can_add(update, weight)) return false;
  if (settings.quantisation.bits == 0) {
    upload_bytes += static_cast<int64_t>(update.size() * sizeof(float));
    sum.add(update, weight);
    return true;
  }
  std::string bytes = encode(update, arithmetic_.layers, settings.quantisation,
                             Chance(settings.seed, For::rounding, call.round, client.id));
  upload_bytes += std::ssize(bytes);
  sum.add(Sum::Encoded{std::move(bytes), weight}, arithmetic_);
  return true;
}

Harvest Worker::play(std::span<const float> weights, const Call& call, const std::vector<Turn>& turns) {
  Harvest harvest{.seconds = {{0, 0}}};
  auto& [training, summing] = harvest.seconds[0];
  std::vector<float> update(weights.size());
  Lesson lesson = kit_.settings.client;
  lesson.rate = call.rate;
  for (const Turn& turn : turns) {
    const Samples samples = samples_of(turn.samples);
    const Instant start = Clock::now();
    lesson.seed = Chance(kit_.settings.seed, For::training, call.round, turn.client)();
    model_->set(weights);
    const Tally tally = model_->train(samples, lesson);
    model_->get(update);
    const Instant trained = Clock::now();
    for (size_t i = 0; i < update.size(); ++i) update[i] = weights[i] - update[i];
    const Client client{turn.client, call.round, std::min(samples.count, lesson.max_samples),
                        tally.loss / std::max(tally.answers, 1.0)};
    if (submit(client, call, update, turn.is_stale ? harvest.stale : harvest.fresh, harvest.upload_bytes))
      harvest.tallies.emplace_back(turn.client, tally);
    training += rt::seconds(trained - start);
    summing += rt::seconds(Clock::now() - trained);
  }
  return harvest;
}

Harvest Worker::merge(const std::vector<Ref<Harvest>>& harvests) const {
  Harvest all;
  for (const Ref<Harvest>& each : harvests) all.add(rt::get(each), arithmetic_);
  return all;
}

std::vector<Tally> Worker::evaluate(std::span<const float> weights, const std::vector<Stretch>& parts) {
  model_->set(weights);
  std::vector<Tally> tallies;
  tallies.reserve(parts.size());
  for (const Stretch& part : parts) tallies.push_back(model_->evaluate(samples_of(part)));
  return tallies;
}

std::vector<float> Worker::replay(std::span<const float> weights, Stretch samples, int64_t round) {
  Lesson lesson = kit_.settings.replay.value();
  lesson.seed = Chance(kit_.settings.seed, For::replay, round)();
  model_->set(weights);
  model_->train(samples_of(samples), lesson);
  return current_weights();
}

std::string Worker::save(std::span<const float> weights) const {
  model_->set(weights);
  return model_->save();
}

}  // namespace rt::federated
