#include <sys/stat.h>
#include <zip.h>

#include <filesystem>
#include <random>

#include "client.hpp"
#include "support/node.hpp"

namespace rt::test {
namespace {

struct Entry {
  std::string name;
  std::string content;
  mode_t mode = S_IFREG | 0644;
  int32_t method = ZIP_CM_STORE;
};

std::string zip_of(const std::vector<Entry>& entries) {
  const TemporaryFolder folder;
  zip_t* archive = zip_open(folder.path("a.zip").c_str(), ZIP_CREATE, nullptr);
  for (const Entry& entry : entries) {
    zip_source_t* source = zip_source_buffer(archive, entry.content.data(), entry.content.size(), 0);
    const zip_int64_t index = zip_file_add(archive, entry.name.c_str(), source, 0);
    zip_file_set_external_attributes(archive, index, 0, ZIP_OPSYS_UNIX, entry.mode << 16);
    zip_set_file_compression(archive, index, entry.method, 1);
  }
  REQUIRE(zip_close(archive) == 0);
  return read_file(folder.path("a.zip"));
}

Json in_package(const std::string& name) {
  return Json::object().set("runtime_env", Json::object()
                                               .set("working_dir", "gcs://" + name)
                                               .set("env_vars", Json::object().set("COLOUR", "red")));
}

TEST_CASE_FIXTURE(Dashboard, "a job starts in its own copy of a package, with the files' modes") {
  CHECK(call("GET /api/packages/gcs/a.zip").status == 404);
  CHECK(contains(call("POST /api/jobs/", in_package("a.zip").set("entrypoint", "ls").dump()).body,
                 "not been uploaded"));
  const std::string zip =
      zip_of({{"./bin/run", "#!/bin/sh\ncat 'a b/é'; ls -d empty; rm bin/run", S_IFREG | 04755},
              {"a b/é", std::string(1000, 'x'), S_IFREG | 0644, ZIP_CM_DEFLATE},
              {"large", std::string(9 << 20, 'x')},
              {"empty/", "", S_IFDIR | 0755}});
  REQUIRE(call("PUT /api/packages/gcs/a.zip", zip).status == 200);
  restart("rt-dashboard");
  CHECK(call("GET /api/packages/gcs/a.zip").status == 200);
  for (int run = 0; run < 2; ++run) {
    const std::string id = submit("stat -c %a bin/run; bin/run", in_package("a.zip"));
    await_end(id);
    CHECK(logs(id) == "755\n" + std::string(1000, 'x') + "empty\n");
  }
  CHECK(wait_until([&] { return list_folder(home() + "/rt-scratch/jobs").empty(); }));
}

TEST_CASE_FIXTURE(Dashboard,
                  "a job inside an entrypoint has its working folder and variables on every node") {
  const Node far = add_node(*this, "far");
  REQUIRE(call("PUT /api/packages/gcs/a.zip", zip_of({{"note.txt", "hello"}, {"job.so", read_file(SAMPLER)}}))
              .status == 200);
  const std::string id = submit("rt submit job.so -- look far; rt submit ignored.so", in_package("a.zip"));
  CHECK(contains(await_end(id)["message"].text(), ".gitignore"));
  CHECK(logs(id).starts_with("hello red\n"));
}

TEST_CASE_FIXTURE(Dashboard,
                  "a detached actor keeps its working folder and variables when its entrypoint ends") {
  REQUIRE(call("PUT /api/packages/gcs/a.zip", zip_of({{"note.txt", "hello"}})).status == 200);
  await_end(submit("rt submit " SAMPLER " -- detach", in_package("a.zip")));
  REQUIRE(wait_until([&] { return !std::filesystem::exists(home() + "/rt-scratch/jobs/job-1"); }));
  const Result visit = rt({"submit", SAMPLER, "--", "visit"});
  CHECK_MESSAGE(visit.out == "hello red\n", visit);
}

TEST_CASE_FIXTURE(Dashboard,
                  "a zip that would leave its folder or pass a limit is refused, and leaves nothing") {
  const std::string outside = path("outside");
  std::string deep;
  for (int i = 0; i < 101; ++i) deep += "d/";
  std::string damaged = zip_of({{"file", "the content"}});
  damaged[damaged.find("the content")] = 'T';
  const std::vector<std::pair<std::string, std::string>> cases{
      {zip_of({{"../../../outside", "x"}}), "outside its folder"},
      {zip_of({{"a/../../../../outside", "x"}}), "outside its folder"},
      {zip_of({{outside, "x"}}), "outside its folder"},
      {zip_of({{"link", path(), S_IFLNK | 0777}, {"link/outside", "x"}}), "symbolic link"},
      {zip_of({{"a", "x"}, {"./a", "y"}}), "clashes"},
      {zip_of({{"a", "x"}, {"a/b", "y"}}), "clashes"},
      {zip_of({{deep + "file", "x"}}), "folders deep"},
      {zip_of({{"zeros", std::string(257 << 20, '\0'), S_IFREG | 0644, ZIP_CM_DEFLATE}}), "past 256 MiB"},
      {damaged, "cannot be read"},
      {"no zip", "not a zip"},
      {"", "not a zip"}};
  for (const auto& each : cases) {
    const Reply reply = call("PUT /api/packages/gcs/a.zip", each.first);
    CHECK(reply.status == 400);
    CHECK_MESSAGE(contains(reply.body, each.second), reply.body);
  }
  CHECK(call("PUT /api/packages/gcs/a.tar.gz", "x").status == 400);
  CHECK_FALSE(std::filesystem::exists(outside));
  CHECK_FALSE(std::filesystem::exists(home() + "/rt-scratch/packages-draft"));
  CHECK(list_folder(home() + "/rt-scratch/packages").empty());
}

TEST_CASE_FIXTURE(Dashboard, "a zip with any bytes changed is taken or refused") {
  const pid_t dashboard = only_process(*this, "rt-dashboard");
  const std::string sound =
      zip_of({{"a/b", std::string(300, 'x'), S_IFREG | 0755, ZIP_CM_DEFLATE}, {"c", "text"}});
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::string zip = sound;
    for (int i = 0; i <= round % 3; ++i) zip[random() % zip.size()] = static_cast<char>(random());
    const Reply reply = call("PUT /api/packages/gcs/a.zip", zip);
    CHECK_MESSAGE((reply.status == 200 || reply.status == 400), "round ", round, ": ", reply.body);
  }
  CHECK(is_alive(dashboard));
}

}  // namespace
}  // namespace rt::test
