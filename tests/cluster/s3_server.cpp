#include "s3_server.hpp"

#include <sched.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "base/failure.hpp"
#include "s3/bucket.hpp"

namespace rt::test {
namespace {

constexpr const char* program = RT_DEPS_DIR "/seaweedfs/bin/weed";

constexpr const char* identities = R"({"identities": [
  {"name": "writer", "credentials": [{"accessKey": "writer", "secretKey": "secret"}], "actions": ["Admin"]},
  {"name": "reader", "credentials": [{"accessKey": "reader", "secretKey": "secret"}], "actions": ["Read", "List"]}
]})";

struct Server {
  TemporaryFolder folder;
  Process process{
      {program, "server", "-s3", "-ip=127.0.0.1", "-dir=" + folder.path(), "-master.telemetry=false",
       "-master.volumeSizeLimitMB=64", "-volume.max=100", "-volume.minFreeSpace=0", "-master.peers=none",
       "-filer.localSocket=" + folder.path("filer.sock"), "-s3.localSocket=" + folder.path("s3.sock"),
       "-s3.config=" + folder.write("s3.json", identities)},
      {.directory = folder.path()}};

  Server() {
    std::string cause;
    const auto stores = [&] {
      try {
        if (cause.find("NoSuchBucket") != std::string::npos) learn::s3::Bucket("s3://models").put("", "");
        learn::s3::Bucket("s3://models").put("ready", std::string(100'000, 'x'));
        return true;
      } catch (const std::runtime_error& error) {
        cause = error.what();
        return false;
      }
    };
    if (!wait_until(stores, 3 * patience))
      throw Failure("SeaweedFS did not start: " + cause + "\n" + process.err());
  }
};

}  // namespace

bool can_serve_s3() {
  static const bool can = [] {
    const bool works = ::access(program, X_OK) == 0 && ::unshare(CLONE_NEWNET) == 0;
    if (!works)
      std::puts("SKIPPED: the S3 tests, which need SeaweedFS and the right to make a network namespace");
    return works;
  }();
  return can;
}

void use_s3_server() {
  for (const char* name : {"AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_SESSION_TOKEN", "AWS_REGION",
                           "AWS_DEFAULT_REGION", "AWS_ENDPOINT_URL_S3"})
    ::unsetenv(name);
  ::setenv("AWS_SHARED_CREDENTIALS_FILE", "/dev/null", 1);
  ::setenv("AWS_CONFIG_FILE", "/dev/null", 1);
  ::setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:8333", 1);
  ::setenv("AWS_ACCESS_KEY_ID", "writer", 1);
  ::setenv("AWS_SECRET_ACCESS_KEY", "secret", 1);
  ::setenv("no_proxy", "*", 1);
  static const Result loopback = expect_success({"ip"}, run({"ip", "link", "set", "lo", "up"}));
  static const Server server;
}

}  // namespace rt::test
