#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

namespace rt::routes {

/// Prometheus's text format, which wants the samples of one metric together, under one type and help.
class Exposition {
 public:
  using Labels = std::vector<std::pair<std::string, std::string>>;

  /// Of two metrics whose names clash, the one that came first is kept.
  void gauge(const std::string& name, const std::string& help, const Labels& labels, double value);
  void counter(const std::string& name, const std::string& help, const Labels& labels, double value);
  /// `buckets` has one more than `bounds`, and is not cumulative.
  void histogram(const std::string& name, const std::string& help, const Labels& labels,
                 std::span<const double> bounds, std::span<const double> buckets, double sum);

  std::string text() const;

 private:
  struct Family {
    std::string_view type;
    std::string help;
    std::string samples;
  };

  /// Null on a clash.
  Family* family(const std::string& name, std::string_view type, const std::string& help);

  std::map<std::string, Family> families_;
};

}  // namespace rt::routes
