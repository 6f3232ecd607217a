#pragma once

#include <functional>
#include <map>
#include <rt/tuning/study.hpp>

namespace rt::tuning {

/// Tells the user of each kind of failure once, and sees when a study is hopeless.
class Troubles {
 public:
  static constexpr int hopeless_after = 5;

  explicit Troubles(std::function<void(const std::string&)> notify) : notify_(std::move(notify)) {}

  /// Until something has worked, a failure is only held: it may be the study's own error.
  void on_failure(const Trial& trial, const std::string& log_path);
  void on_success();

  /// The trials that have ended, if they all failed alike and are enough. `others_report` says that running
  /// ones have got further.
  std::vector<int> hopeless(bool is_over, bool others_report) const;
  /// For those.
  std::string error() const;

 private:
  struct Kind {
    std::vector<int> trials;
    std::string message;
    bool has_reported = false;
    bool is_told = false;
  };

  void tell_all();

  std::function<void(const std::string&)> notify_;
  std::map<std::string, Kind> kinds_;
  bool has_succeeded_ = false;
};

}  // namespace rt::tuning
