#pragma once

#include "job_sites.hpp"
#include "jobs.hpp"
#include "peers.hpp"
#include "publications.hpp"
#include "samples.hpp"

namespace rt::raylet {

/// Hands each effect that the engine does not run itself to the part that does.
class Effects final : public OuterEffects {
 public:
  Effects(ControlLink& control, Peers& peers, Jobs& jobs, JobSites& sites, JobLogs& logs,
          Publications& publications, Samples& samples)
      : control_(control),
        peers_(peers),
        jobs_(jobs),
        sites_(sites),
        logs_(logs),
        publications_(publications),
        samples_(samples) {}

  void run(node::AskControl& question) override;
  void run(node::SendFrame& frame) override { peers_.send(std::move(frame)); }
  void run(node::DropLink& drop) override { peers_.drop(drop.peer); }
  void run(node::PrepareJob& prepare) override;
  void run(node::Notice& notice) override { jobs_.notify(notice.job, notice.text); }
  void run(node::AppendLog& output) override;
  void run(node::Published& published) override;
  void run(node::JobEnded& ended) override;
  void run(node::JobLeft& left) override;

 private:
  ControlLink& control_;
  Peers& peers_;
  Jobs& jobs_;
  JobSites& sites_;
  JobLogs& logs_;
  Publications& publications_;
  Samples& samples_;
  kj::Promise<void> leaving_ = nullptr;
};

inline void Effects::run(node::AskControl& question) {
  if (!std::holds_alternative<control::talk::Leave>(question.question)) return control_.ask(question);
  // The control store fails the jobs of a node that has left, so it must first hear how they ended.
  leaving_ =
      jobs_.when_all_recorded().then([this, question] { control_.ask(question); }).eagerlyEvaluate(nullptr);
}

inline void Effects::run(node::PrepareJob& prepare) {
  samples_.hurry();
  publications_.remove(prepare.job);
  if (prepare.is_detached) jobs_.adopt(prepare.job);
  if (!prepare.is_home) logs_.open_outbound(prepare.job);
  const std::function<void()> go_on = sites_.prepare(prepare.job, prepare.spec);
  // The node sends a heartbeat with each new job. A driver that began before the answer could miss a node
  // that had joined before it was submitted.
  prepare.is_home ? control_.after_next_pulse(go_on) : go_on();
}

inline void Effects::run(node::AppendLog& output) {
  logs_.append(output.job, service::decode_log_records(output.records).records);
}

inline void Effects::run(node::Published& published) {
  // A part of an entrypoint publishes at its own home, where the entrypoint may have only its shell.
  if (sites_.has(published.job)) publications_.add(published.job, published.record);
}

inline void Effects::run(node::JobEnded& ended) {
  publications_.on_job_ended(ended.job);
  jobs_.on_ended(ended);
  sites_.clear(ended.job);
}

inline void Effects::run(node::JobLeft& left) {
  publications_.on_job_ended(left.job);
  logs_.close(left.job);
  sites_.clear(left.job);
}

}  // namespace rt::raylet
