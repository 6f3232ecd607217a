#include "support/hosts_record.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "base/failure.hpp"
#include "base/files.hpp"
#include "base/json.hpp"
#include "launch/slurm.hpp"

namespace rt::cli {
namespace {

constexpr int format = 1;

std::string file_of(const service::Home& home) { return home.path() + "/hosts.json"; }

}  // namespace

bool HostsRecord::exists(const service::Home& home) { return ::access(file_of(home).c_str(), F_OK) == 0; }

std::optional<HostsRecord> HostsRecord::read(const service::Home& home) {
  const std::optional<std::string> text = try_read_file(file_of(home));
  if (!text) return std::nullopt;
  try {
    const Json json = Json::parse(*text);
    if (json["format"].integer() != format) throw Failure("it is of a newer release of rt");
    HostsRecord record{json["address"].text(),
                       {},
                       {json["ssh_port"].text(), json["ssh_identity_file"].text(), json["ssh_config"].text()},
                       json["slurm_job"].text()};
    for (const Json& node : json["nodes"].items())
      record.nodes.push_back({{node["login"].text()}, node["home"].text()});
    return record;
  } catch (const Failure& failure) {
    throw Failure(
        fmt::format("cannot read {}, which lists the hosts of `rt up`: {}\n  `rt down --force` forgets them",
                    file_of(home), failure.what()));
  }
}

void HostsRecord::write(const service::Home& home) const {
  Json::Array entries;
  for (const Entry& node : nodes)
    entries.push_back(Json::object().set("login", node.host.login).set("home", node.home));
  Json json = Json::object();
  json.set("format", format)
      .set("address", address)
      .set("nodes", std::move(entries))
      .set("ssh_port", ssh.port)
      .set("ssh_identity_file", ssh.identity_file)
      .set("ssh_config", ssh.config_file)
      .set("slurm_job", slurm_job);
  replace_file(file_of(home), json.dump(2) + "\n", 0600, Durable::yes);
}

void HostsRecord::erase(const service::Home& home) { ::unlink(file_of(home).c_str()); }

launch::Login HostsRecord::login_to(const Entry& node) const {
  return slurm_job.empty() ? launch::login_to(node.host, ssh)
                           : launch::step_login(slurm_job, node.host.login, 0);
}

bool HostsRecord::has_expired() const { return !slurm_job.empty() && !launch::slurm_job_runs(slurm_job); }

}  // namespace rt::cli
