#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <memory>

#include "base/text.hpp"
#include "commands.hpp"
#include "doctor/pairs.hpp"
#include "launch/slurm.hpp"
#include "service/cluster_file.hpp"
#include "service/process.hpp"
#include "service/terminal_text.hpp"
#include "support/head.hpp"
#include "support/host_flags.hpp"
#include "support/hosts_record.hpp"
#include "support/output.hpp"
#include "support/table.hpp"

namespace rt::cli {
namespace {

using Verdict = Finding::Verdict;

constexpr int clock_readings = 5;
constexpr Duration probe_timeout = 2s;

struct DoctorOptions {
  HostFlags hosts;
  bool as_json = false;
};

struct Visit {
  std::unique_ptr<launch::Agent> agent;
  network::Site site;
  std::optional<launch::Facts> facts;
  std::vector<Finding> findings;
};

/// A Failure's last line is its advice.
Finding finding_from(const std::string& host, const std::string& check, Verdict verdict,
                     const Failure& failure) {
  std::vector<std::string> lines = split(failure.what(), '\n');
  for (std::string& line : lines) line = trim(line);
  const bool has_advice = lines.size() > 1 && !lines.back().starts_with('|');
  const std::string fix = has_advice ? lines.back() : "mend what it says, and run `rt doctor` again";
  if (has_advice) lines.pop_back();
  return {host, check, verdict, join(lines, " "), fix};
}

/// The reading with the shortest round trip has the least error.
Finding read_clock(launch::Agent& agent) {
  Duration offset{};
  Duration error = Duration::max();
  for (int i = 0; i < clock_readings; ++i) {
    const Duration before = std::chrono::system_clock::now().time_since_epoch();
    const Instant start = Clock::now();
    const Duration theirs = agent.ask<int64_t>(launch::ReadClock{}, {}) * 1us;
    const Duration half = (Clock::now() - start) / 2;
    if (half < error) std::tie(offset, error) = std::pair(theirs - before - half, half);
  }
  return judge_clock(agent.login().name, offset, error);
}

/// A port that the user's own cluster has is no fault.
void open_ports(Visit& visit, const HostFlags& flags, bool has_cluster) {
  const std::string& host = visit.agent->login().name;
  const auto open =
      visit.agent->ask<launch::Listening>(launch::Listen{{0}, {"--node-port"}, flags.interfaces}, {});
  visit.site = {host, open.presence, open.ports, open.greeting};
  const uint16_t head_port = flags.port.value_or(default_port);
  const uint16_t node_port = flags.node_port.value_or(head_port == 0 ? 0 : head_port + 1);
  std::vector<std::string> free;
  std::vector<std::string> taken;
  for (const uint16_t port : {head_port, node_port}) {
    try {
      if (port == 0) continue;
      visit.agent->ask<launch::Listening>(launch::Listen{{port}, {"--port"}}, {});
      visit.site.ports.push_back(port);
      free.push_back(std::to_string(port));
    } catch (const Failure&) {
      taken.push_back(std::to_string(port));
    }
  }
  if (taken.empty())
    return visit.findings.push_back(
        {host, "ports", Verdict::ok, "free: " + (free.empty() ? "any" : join_with_and(free))});
  if (has_cluster)
    return visit.findings.push_back(
        {host, "ports", Verdict::ok, "in use while a cluster runs: " + join_with_and(taken)});
  visit.findings.push_back(
      {host, "ports", Verdict::warning, "in use: " + join_with_and(taken),
       "see by what with `ss -ltnp`; stop it, or choose others with --port and --node-port"});
}

void examine_host(Visit& visit, const launch::Login& login, const HostFlags& flags, bool has_cluster) {
  const std::string& host = login.name;
  const char* way = login.kind == launch::Login::Kind::slurm ? "srun" : "ssh";
  const auto note_login = [&] {
    if (login.kind != launch::Login::Kind::local)
      visit.findings.push_back({host, way, Verdict::ok, "logs in with no password"});
  };
  std::string check = way;
  try {
    launch::TimeLimit limit{flags.start_timeout};
    visit.agent = std::make_unique<launch::Agent>(login, flags.fleet_options().agent, limit);
    note_login();
    check = "version";
    visit.facts = visit.agent->ask<launch::Facts>(launch::Examine{}, {});
    const std::string& error = visit.facts->services_error;
    if (error.empty())
      visit.findings.push_back(
          {host, check, Verdict::ok, fmt::format("rt {} in {}", RT_VERSION, visit.agent->hello().prefix)});
    if (!error.empty())
      visit.findings.push_back(
          finding_from(host, check, Verdict::failed,
                       Failure(error + "\ninstall rt's package there, which brings its libraries")));
    for (Finding& finding : judge_host(host, *visit.facts)) visit.findings.push_back(std::move(finding));
    check = "clock";
    if (login.kind != launch::Login::Kind::local) visit.findings.push_back(read_clock(*visit.agent));
    check = "interfaces";
    open_ports(visit, flags, has_cluster);
  } catch (const launch::NoRelease& failure) {
    note_login();
    visit.findings.push_back(finding_from(host, "version", Verdict::failed, failure));
  } catch (const Failure& failure) {
    visit.findings.push_back(finding_from(host, check, Verdict::failed, failure));
  }
}

/// With no flag: the hosts of `rt up`, or of the Slurm allocation, or else this one.
std::vector<launch::Login> logins_for(HostFlags flags, const std::optional<HostsRecord>& record) {
  if (!flags.hosts.empty() || flags.uses_slurm) return flags.logins();
  flags.uses_slurm = !launch::own_slurm_job().empty();
  if (!flags.uses_slurm) flags.hosts = {{"localhost"}};
  if (!record || record->has_expired()) return flags.logins();
  std::vector<launch::Login> logins;
  logins.reserve(record->nodes.size());
  for (const HostsRecord::Entry& node : record->nodes) logins.push_back(record->login_to(node));
  return logins;
}

int print_findings(const std::vector<Finding>& findings, bool as_json) {
  constexpr std::array words{"ok", "warning", "failed"};
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(findings, verdict, &Finding::verdict);
  };
  Json::Array rows;
  std::string fixes;
  for (const Finding& finding : findings) {
    const char* word = words.at(static_cast<size_t>(finding.verdict));
    rows.push_back(Json::object()
                       .set("host", finding.where)
                       .set("check", finding.check)
                       .set("result", word)
                       .set("detail", finding.detail));
    if (as_json) rows.back().set("fix", finding.fix);
    if (finding.verdict != Verdict::ok)
      fixes += fmt::format("{}, {}: {}\n  fix: {}\n", finding.where, finding.check,
                           service::printable(finding.detail), service::printable(finding.fix));
  }
  if (as_json) {
    print_json(rows);
  } else {
    print(fmt::format("{}\n{}{}, {}.\n", format_table(rows), fixes.empty() ? "" : fixes + "\n",
                      counted(count(Verdict::failed), "failure"),
                      counted(count(Verdict::warning), "warning")));
  }
  return count(Verdict::failed) > 0 ? 1 : 0;
}

int doctor(const DoctorOptions& options) {
  service::allow_many_files();
  const service::Home home = service::Home::from_environment();
  const std::optional<HostsRecord> record = HostsRecord::read(home);
  const bool has_cluster = record || service::lock_holder(home);
  const std::vector<launch::Login> logins = logins_for(options.hosts, record);
  std::vector<std::string> names;
  names.reserve(logins.size());
  for (const launch::Login& login : logins) names.push_back(login.name);
  std::vector<Visit> visits(logins.size());
  launch::on_each_host(names,
                       [&](size_t i) { examine_host(visits[i], logins[i], options.hosts, has_cluster); });

  std::vector<Finding> findings;
  std::vector<Patient> patients;
  std::vector<std::pair<std::string, launch::Facts>> facts;
  for (const Visit& visit : visits) {
    findings.insert(findings.end(), visit.findings.begin(), visit.findings.end());
    if (!visit.site.ports.empty()) patients.push_back({visit.agent.get(), visit.site});
    if (visit.facts) facts.emplace_back(visit.agent->login().name, *visit.facts);
  }
  for (Finding& finding : judge_differences(facts)) findings.push_back(std::move(finding));
  for (Finding& finding : examine_pairs(patients, probe_timeout)) findings.push_back(std::move(finding));
  for (const Patient& patient : patients) patient.agent->dismiss();
  return print_findings(findings, options.as_json);
}

}  // namespace

void add_doctor(Command rt) {
  const auto options = std::make_shared<DoctorOptions>();
  Command command =
      rt.subcommand("doctor", "Check hosts, and the network between them, and say how to mend each fault",
                    "rt doctor\nrt doctor -H a,b");
  add_host_flags(command, options->hosts);
  command.flag("--json", "Print a JSON array", options->as_json).run([options] { return doctor(*options); });
}

}  // namespace rt::cli
