#include "site.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"

namespace rt::test {
namespace {

constexpr const char* sshd = RT_DEPS_DIR "/sshd/sshd";

bool say_if_not(bool is_so, const char* what) {
  if (!is_so) std::printf("SKIPPED: the tests that need %s, which `scripts/setup --test` installs\n", what);
  return is_so;
}

}  // namespace

bool may_use_ssh() {
  static const bool may = may_make_hosts() && say_if_not(std::filesystem::exists(sshd), "sshd");
  return may;
}

bool has_torch() {
  static const bool has =
      say_if_not(std::filesystem::exists("/usr/lib/python3/dist-packages/torch"), "python3-torch");
  return has;
}

Site::Site(const std::string& link_of_b)
    : login(add_host("login")), a(add_host("a")), b(add_host("b", link_of_b)) {
  for (const char* key : {"host_key", "user_key"})
    expect_success({key}, run({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path(key)}));
  write("passwd",
        fmt::format("root:*:0:0::{}:/bin/sh\nsshd:*:65534:65534::/run/sshd:/bin/false\n", login.folder()));
  write("hosts",
        fmt::format("127.0.0.1 localhost\n{} login\n{} a\n{} b\n", login.ipv4(), a.ipv4(), b.ipv4()));
  write("known_hosts", "* " + read_file(path("host_key.pub")));
  write("sshd_config",
        fmt::format(
            "HostKey {0}/host_key\nAuthorizedKeysFile .ssh/authorized_keys\nStrictModes no\nPidFile none\n"
            "Port 22\nPort 2222\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n"
            "SetEnv RT_TEST_SANDBOX={0} TMPDIR={1}\n",
            path(), temporary()));
  for (const Host* host : {&login, &a, &b}) {
    host->shell(
        fmt::format("mount --bind {0}/passwd /etc/passwd; mount --bind {0}/hosts /etc/hosts\n"
                    "mount -t tmpfs tmpfs /run; mkdir /run/sshd .ssh; cp {0}/known_hosts .ssh/\n"
                    "cp {0}/user_key .ssh/id_ed25519; cp {0}/user_key.pub .ssh/authorized_keys",
                    path()));
    if (host == &login) continue;
    const Process& server =
        servers.emplace_back(host->command({sshd, "-D", "-e", "-f", path("sshd_config")}), options());
    REQUIRE_MESSAGE(server.wait_for_output("0.0.0.0 port 22."), server.err());
  }
}

Result Site::launch(const Words& arguments, const Environment& environment, Duration timeout) const {
  return login.node().rt(arguments, environment, timeout);
}

void Site::block(const Host& host, const std::string& match) {
  host.shell(
      "nft 'add table inet test; add chain inet test in { type filter hook input priority 0; }; add rule "
      "inet test in " +
      match + " drop'");
}

Words Site::strays() const {
  const Words own{"sshd", "sleep", "munged", "slurmctld", "slurmd", "slurmscriptd"};
  Words names;
  for (const ProcessEntry& process : processes()) {
    if (std::ranges::count(own, process.name) == 0) names.push_back(process.name);
  }
  return names;
}

void Site::check_clean() const {
  wait_until([&] { return strays().empty() && list_folder(temporary()).empty(); });
  CHECK(join(strays(), " ") == "");
  CHECK(join(list_folder(temporary()), " ") == "");
}

Json::Array live_nodes(const Node& asked) {
  Json::Array nodes = asked.json({"list", "nodes"}).items();
  std::erase_if(nodes, [](const Json& node) { return node["state"].text() == "dead"; });
  return nodes;
}

}  // namespace rt::test
