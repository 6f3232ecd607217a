/// A job's own numbers for Prometheus, which the dashboard serves at /metrics. An update is an atomic
/// operation on any thread. docs/dashboard.md is the guide.
///
///     rt::metrics::Counter rows("rows_total", "Rows that were read.");
///     rows.add(100);
///     rows.with({{"source", "s3"}}).add();
#pragma once

#include <cmath>
#include <rt/api/meters.hpp>

namespace rt::metrics {
using Labels = std::map<std::string, std::string>;
}

namespace rt::detail {

/// A name as Prometheus allows it, and not one that it or rt keeps for itself.
inline void check_identifier(std::string_view name, const char* what) {
  constexpr std::string_view allowed = "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  checked_name(name, what);
  const bool is_kept =
      name.starts_with("rt_") || name.starts_with("__") || name == "le" || name == "quantile";
  if (!is_kept && name.find_first_not_of(allowed) == name.npos && (name[0] < '0' || name[0] > '9')) return;
  throw InvalidArgument("`" + std::string(name) + "` cannot be " + what + ": " +
                        (is_kept ? "it is reserved" : "use letters, digits and `_`, and no digit first"));
}

template <class Self, Record::Kind kind>
class Metric {
 public:
  /// The same metric with further labels. Finding it takes a lock, so keep it if it is updated often.
  Self with(metrics::Labels more) const {
    Self other = static_cast<const Self&>(*this);
    more.insert(labels_.begin(), labels_.end());
    other.bind(std::move(more), meter_->bounds);
    return other;
  }

 protected:
  Metric(std::string name, std::string help, metrics::Labels labels, const std::vector<double>& bounds = {})
      : name_(std::move(name)), help_(std::move(help)) {
    check_identifier(name_, "a metric's name");
    checked_name(help_, "a metric's help", 0);
    bind(std::move(labels), bounds);
  }

  Meter* meter_ = nullptr;

 private:
  void bind(metrics::Labels labels, const std::vector<double>& bounds) {
    if (labels.size() > 16) throw InvalidArgument("`" + name_ + "` has more than 16 labels");
    Record heading(kind);
    heading.text(name_).text(help_).count(labels.size());
    for (const auto& [key, value] : labels) {
      check_identifier(key, "a label's name");
      heading.text(key).text(checked_name(value, "a label's value", 0));
    }
    if (kind == Record::histogram) heading.count(bounds.size());
    for (const double bound : bounds) heading.number(bound);
    meter_ = &Meters::of_process().find(kind, heading, bounds);
    labels_ = std::move(labels);
  }

  std::string name_;
  std::string help_;
  metrics::Labels labels_;
};

}  // namespace rt::detail

namespace rt::metrics {

/// A sum over all of the job's processes. Its name gains `_total` if it lacks that.
class Counter : public detail::Metric<Counter, detail::Record::counter> {
 public:
  explicit Counter(const std::string& name, std::string help = "", Labels labels = {})
      : Metric(name.ends_with("_total") ? name : name + "_total", std::move(help), std::move(labels)) {}

  void add(double amount = 1) const {
    if (amount < 0 || !std::isfinite(amount))
      throw InvalidArgument("a counter cannot gain " + std::to_string(amount));
    meter_->value += amount;
    detail::Meters::mark(*meter_);
  }
};

/// The value that any of the job's processes set last. Give each its own label to see them all.
class Gauge : public detail::Metric<Gauge, detail::Record::gauge> {
 public:
  explicit Gauge(std::string name, std::string help = "", Labels labels = {})
      : Metric(std::move(name), std::move(help), std::move(labels)) {}

  void set(double value) const {
    meter_->value = value;
    detail::Meters::mark(*meter_);
  }
};

/// Counts values by the least of the `bounds` that they do not exceed, over all of the job's processes.
class Histogram : public detail::Metric<Histogram, detail::Record::histogram> {
 public:
  Histogram(std::string name, std::string help, const std::vector<double>& bounds, Labels labels = {})
      : Metric(std::move(name), std::move(help), std::move(labels), checked(bounds)) {}

  /// What is not a number is left out.
  void observe(double value) const {
    if (std::isnan(value)) return;
    const std::vector<double>& bounds = meter_->bounds;
    ++meter_->buckets[std::lower_bound(bounds.begin(), bounds.end(), value) - bounds.begin()];
    meter_->value += value;
    detail::Meters::mark(*meter_);
  }

 private:
  static const std::vector<double>& checked(const std::vector<double>& bounds) {
    bool is_sound = !bounds.empty() && bounds.size() <= 64;
    for (size_t i = 0; is_sound && i < bounds.size(); ++i)
      is_sound = std::isfinite(bounds[i]) && (i == 0 || bounds[i - 1] < bounds[i]);
    if (!is_sound) throw InvalidArgument("a histogram needs 1 to 64 finite bounds, in ascending order");
    return bounds;
  }
};

/// Sends this process's updates now. They otherwise go within half a second, and when the process exits.
inline void flush() { detail::Meters::of_process().flush(); }

}  // namespace rt::metrics
