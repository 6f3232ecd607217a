// Models in S3, against a real server. All is skipped where that is not installed, or without root.
#include <doctest/doctest.h>

#include <atomic>
#include <filesystem>
#include <future>
#include <rt/learn/s3.hpp>

#include "s3/bucket.hpp"
#include "s3_server.hpp"
#include "sealed_lines.hpp"

#define CHECK_REFUSED(expression, words) \
  CHECK_THROWS_WITH_AS(expression, doctest::Contains(words), learn::Error)

namespace rt::test {
namespace {

using learn::s3::Bucket;
using Files = std::map<std::string, std::string>;

struct S3 {
  S3() { use_s3_server(); }

  static void upload(const Files& files, const std::string& url) {
    const TemporaryFolder folder;
    for (const auto& [name, content] : files) folder.write(name, content);
    learn::upload_folder(folder.path(), url);
  }

  static Files download(const std::string& url) {
    const TemporaryFolder folder;
    learn::download_folder(url, folder.path());
    Files files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
      if (entry.is_regular_file())
        files[entry.path().lexically_relative(folder.path())] = read_file(entry.path());
    }
    return files;
  }
};

TEST_SUITE("s3" * doctest::skip(!can_serve_s3())) {
  TEST_CASE_FIXTURE(S3, "a folder comes back as it was, under any name") {
    const Files files{
        {"model.rt", "a\nb"}, {"empty", ""}, {"folds/1 é+%.bin", std::string(3'000'000, '\0') + "end"}};
    learn::check_s3_writable("s3://models/day=1/a b&c?");
    upload(files, "s3://models/day=1/a b&c?");
    CHECK((download("s3://models//day=1/a b&c?/") == files));
    CHECK(Bucket("s3://models/day=1/a b&c?").list().size() == files.size() + 1);
  }

  TEST_CASE_FIXTURE(S3, "a reader gets one whole upload while others replace it, and only the last stays") {
    const auto files_of = [](const std::string& turn) {
      return Files{{"a", turn}, {"b", turn}, {"only-" + turn, turn}};
    };
    upload(files_of("0"), "s3://models/live");
    std::atomic<int> reads = 0;
    std::future<void> writer = std::async(std::launch::async, [&] {
      for (int turn = 1; turn <= 15 || reads == 0; ++turn)
        upload(files_of(std::to_string(turn)), "s3://models/live");
    });
    while (writer.wait_for(0s) != std::future_status::ready) {
      ++reads;
      const Files seen = download("s3://models/live");
      CHECK((seen == files_of(seen.at("a"))));
    }
    writer.get();
    CHECK(Bucket("s3://models/live").list().size() == 4);
  }

  TEST_CASE_FIXTURE(S3, "a model that another program copied there is read, and anything else is not") {
    Bucket("s3://models/r&d").put("model.rt", "m");
    Bucket("s3://models/r&d").put("folds/1", "f");
    CHECK((download("s3://models/r&d") == Files{{"model.rt", "m"}, {"folds/1", "f"}}));
    CHECK_REFUSED(download("s3://models/r&d/folds"), "there is no model in s3://models/r&d/folds");
  }

  TEST_CASE_FIXTURE(S3, "an index in format 1 is read, and a file that differs from it is named") {
    Bucket bucket("s3://models/stored");
    bucket.put("index.rt",
               "rt-s3-index 1\nupload u/\nfile af63dc4c8601ec8c model.rt\nchecksum 8aa107253c192520\n");
    bucket.put("u/model.rt", "a");
    CHECK((download("s3://models/stored") == Files{{"model.rt", "a"}}));
    bucket.put("u/model.rt", "b");
    CHECK_REFUSED(download("s3://models/stored"), "\"model.rt\" is missing or not as it was stored");
  }

  TEST_CASE_FIXTURE(S3,
                    "an index that is newer, or names a file outside the folder, is refused and left alone") {
    Bucket bucket("s3://models/odd");
    bucket.put("index.rt", "rt-s3-index 2\n");
    CHECK_REFUSED(learn::check_s3_writable("s3://models/odd"), "use a newer rt");
    CHECK_REFUSED(upload({{"a", "1"}}, "s3://models/odd"), "use a newer rt");
    CHECK(bucket.list() == Words{"index.rt"});
    CHECK(bucket.get("index.rt", 100) == "rt-s3-index 2\n");
    bucket.put("index.rt",
               learn::internal::seal_lines("rt-s3-index", 1, {{"upload", "u/"}, {"file", "0 ../x"}}));
    CHECK_REFUSED(download("s3://models/odd"), "is damaged, or not rt's");
  }

  TEST_CASE_FIXTURE(S3, "a model in a newer format is not replaced") {
    const Files newer{{"model.rt", "rt-model 99\n"}};
    upload(newer, "s3://models/newer");
    CHECK_REFUSED(learn::check_s3_writable("s3://models/newer"), "format 99");
    CHECK_REFUSED(upload({{"model.rt", ""}}, "s3://models/newer"), "format 99");
    CHECK((download("s3://models/newer") == newer));
  }

  TEST_CASE_FIXTURE(S3, "keys and endpoint come from a profile when the environment has none") {
    const TemporaryFolder home;
    for (const char* name : {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_ENDPOINT_URL"})
      ::unsetenv(name);
    CHECK_REFUSED(learn::check_s3_writable("s3://models/p"), "set AWS_ACCESS_KEY_ID");
    const std::string keys =
        "[default]\naws_access_key_id=no\n[work]\r\naws_access_key_id = writer\r\naws_secret_access_key = "
        "secret\r\n";
    ::setenv("AWS_SHARED_CREDENTIALS_FILE", home.write("credentials", keys).c_str(), 1);
    ::setenv("AWS_CONFIG_FILE",
             home.write("config", "[profile work]\nendpoint_url = http://127.0.0.1:8333/\n").c_str(), 1);
    ::setenv("AWS_PROFILE", "work", 1);
    CHECK_NOTHROW(learn::check_s3_writable("s3://models/p"));
  }

  TEST_CASE_FIXTURE(S3, "rt predict reads the model that rt train stored") {
    const Sandbox box;
    std::string table = "x,y\n";
    for (int x = 0; x < 60; ++x) table.append(std::to_string(x)).append(x < 30 ? ",low\n" : ",high\n");
    const Words train{"train", box.write("train.csv", table), "--label", "y", "--models", "KNeighborsUnif",
                      "--out"};
    const Result refused = box.rt(joined(train, {"s3://absent/m"}));
    CHECK_MESSAGE((refused.status == 1 && contains(refused.err, "make the bucket")), refused);
    expect_success(train, box.rt(joined(train, {"s3://models/trained"})));
    const Result predicted = box.rt({"predict", "s3://models/trained", box.write("new.csv", "x\n3\n55\n")});
    CHECK_MESSAGE(predicted.out == "y\nlow\nhigh\n", predicted);
  }

  TEST_CASE_FIXTURE(S3, "a place that cannot be written is refused early, with the cause") {
    for (const char* url : {"s3://", "s3://a@b/c", "s3://models/../c"})
      CHECK_REFUSED(learn::check_s3_writable(url), "s3://BUCKET/PATH");
    CHECK_REFUSED(learn::check_s3_writable("s3://absent/m"), "make the bucket");
    ::setenv("AWS_ACCESS_KEY_ID", "reader", 1);
    CHECK_REFUSED(learn::check_s3_writable("s3://models/m"),
                  "cannot write s3://models/m: the server answers 403 AccessDenied");
    ::setenv("AWS_SECRET_ACCESS_KEY", "wrong", 1);
    CHECK_REFUSED(learn::check_s3_writable("s3://models/m"), "SignatureDoesNotMatch; check the keys");
    ::setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:1", 1);
    CHECK_REFUSED(learn::check_s3_writable("s3://models/m"), "127.0.0.1 port 1");
    ::setenv("AWS_SESSION_TOKEN", "a\r\nb: c", 1);
    CHECK_REFUSED(learn::check_s3_writable("s3://models/m"), "stray character");
  }
}

}  // namespace
}  // namespace rt::test
