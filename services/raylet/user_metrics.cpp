#include "user_metrics.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "wire/convert.hpp"

namespace rt::raylet {
namespace {

constexpr size_t max_labels = 16;
constexpr size_t max_bounds = 64;

/// The header has checked it, but a name that slipped past would spoil the whole of /metrics.
std::string identifier(RecordReader& record) {
  std::string name(record.name());
  const auto is_allowed = [](unsigned char c) { return c == '_' || (c < 128 && std::isalnum(c) != 0); };
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 || name.starts_with("rt_") ||
      name.starts_with("__") || name == "le" || !std::ranges::all_of(name, is_allowed)) {
    RecordReader::refuse();
  }
  return name;
}

std::vector<double> numbers(RecordReader& record, size_t count) {
  std::vector<double> values(count);
  for (double& value : values) value = record.number();
  return values;
}

proto::Metric::Kind wire_kind(Record::Kind kind) {
  if (kind == Record::counter) return proto::Metric::Kind::COUNTER;
  return kind == Record::gauge ? proto::Metric::Kind::GAUGE : proto::Metric::Kind::HISTOGRAM;
}

}  // namespace

void UserMetrics::add(JobId id, Record::Kind kind, RecordReader& record) {
  const bool is_histogram = kind == Record::histogram;
  const std::string name = identifier(record);
  Family given{.kind = kind, .help = std::string(record.name())};
  Labels labels;
  for (size_t left = record.count(max_labels); left > 0; --left) {
    const std::string key = identifier(record);
    const std::string_view value = record.name();
    // To Prometheus, an empty label is no label.
    if (!value.empty()) labels[key] = value;
  }
  given.bounds = numbers(record, is_histogram ? record.count(max_bounds) : 0);
  const std::vector<double> gains = numbers(record, is_histogram ? given.bounds.size() + 1 : 0);
  const double value = record.number();

  OfJob& job = jobs_[id];
  const auto known = job.families.find(name);
  if (known != job.families.end() && (known->second.kind != kind || known->second.bounds != given.bounds))
    throw Failure(
        fmt::format("the job has a metric `{}` already, of another type or with other bounds", name));
  if (known == job.families.end() || !known->second.series.contains(labels)) {
    make_room(job);
    ++job.series;
    ++series_;
  }
  Amounts& amounts = job.families.try_emplace(name, std::move(given)).first->second.series[labels];
  amounts.value = kind == Record::gauge ? value : amounts.value + value;
  amounts.buckets.resize(gains.size());
  for (size_t i = 0; i < gains.size(); ++i) amounts.buckets[i] += gains[i];
}

void UserMetrics::make_room(const OfJob& job) {
  if (job.series == max_series_per_job)
    throw Failure(fmt::format("a job may have {} metrics, counting each set of labels", max_series_per_job));
  if (series_ == max_series) forget_until(never - 1s);
  if (series_ == max_series)
    throw Failure(fmt::format("a node's jobs may have {} metrics, counting each set of labels", max_series));
}

void UserMetrics::forget_until(Instant now) {
  std::erase_if(jobs_, [&](const auto& entry) {
    if (entry.second.expiry > now) return false;
    series_ -= entry.second.series;
    return true;
  });
}

void UserMetrics::on_job_ended(JobId job, Instant now) {
  if (const auto found = jobs_.find(job); found != jobs_.end()) found->second.expiry = now + afterlife;
  forget_until(now);
}

void UserMetrics::write(proto::Raylet::MetricsResults::Builder results, Instant now) {
  forget_until(now);
  auto list = results.initMetrics(series_);
  size_t index = 0;
  for (const auto& [id, job] : jobs_) {
    for (const auto& [name, family] : job.families) {
      for (const auto& [labels, amounts] : family.series) {
        proto::Metric::Builder metric = list[index++];
        metric.setJob(number(id));
        metric.setKind(wire_kind(family.kind));
        metric.setName(wire::text(name));
        metric.setHelp(wire::text(family.help));
        metric.setValue(amounts.value);
        metric.setBounds(kj::arrayPtr(family.bounds.data(), family.bounds.size()));
        metric.setBuckets(kj::arrayPtr(amounts.buckets.data(), amounts.buckets.size()));
        std::vector<std::string> words;
        for (const auto& [key, value] : labels) words.insert(words.end(), {key, value});
        wire::write(metric.initLabels(words.size()), words);
      }
    }
  }
}

}  // namespace rt::raylet
