#include "service/job_log.hpp"

#include <doctest/doctest.h>

#include "support/sandbox.hpp"

namespace rt::service {
namespace {

using namespace std::string_literals;
using Records = std::vector<LogRecord>;

const LogRecord from_driver{.text = "any\0bytes\xff"s};
const LogRecord from_worker{LogStream::err, LogSource::worker, "f", 258, NodeId{3}, "hi\n"};

struct Log : test::TemporaryFolder {
  Records read_all(size_t page_bytes) const {
    Records records;
    for (LogPage page; !(page = read_job_log(file, page.next_offset, page_bytes)).records.empty();) {
      records.insert(records.end(), page.records.begin(), page.records.end());
    }
    return records;
  }

  std::string file = path("job-1.log");
};

TEST_CASE_FIXTURE(Log, "a log's bytes are those of format 1") {
  JobLogWriter(file).append(from_worker);
  CHECK(read_file(file) == "rtlog01\n\3\0\0\0\1\0\1\1\2\1\0\0\3\0\0\0fhi\n"s);
}

TEST_CASE_FIXTURE(Log, "the start of a record is found backwards, from a torn one too") {
  constexpr size_t reach = 500;
  std::vector<uint64_t> starts;
  JobLogWriter writer(file);
  for (uint32_t index = 0; index < 100; ++index) {
    starts.push_back(writer.size());
    writer.append(
        {.function = "f", .pid = 1 + index, .node = NodeId{1}, .text = std::string(5 + index % 9, 'x')});
    writer.flush();
  }
  CHECK(log_offset_before(file, reach, reach) == 0);
  for (uint64_t end = 2 * reach; end <= writer.size(); ++end)
    REQUIRE(log_offset_before(file, end, reach) ==
            *std::lower_bound(starts.begin(), starts.end(), end - reach));
}

TEST_CASE_FIXTURE(Log, "records come back as written, however small the pages") {
  JobLogWriter writer(file);
  writer.append(from_driver);
  writer.append(from_worker);
  CHECK(read_all(100).empty());
  writer.flush();
  for (const size_t page_bytes : {1, 30, 1000})
    CHECK(read_all(page_bytes) == Records{from_driver, from_worker});
  CHECK(read_job_log(file, 0).next_offset == writer.size());
}

TEST_CASE_FIXTURE(Log, "a torn last record is left until it is whole") {
  std::string bytes = "rtlog01\n";
  encode_log_record(from_driver, bytes);
  const size_t first_end = bytes.size();
  encode_log_record(from_worker, bytes);
  for (size_t size = first_end; size < bytes.size(); ++size) {
    write("job-1.log", bytes.substr(0, size));
    CHECK(read_job_log(file, 0).next_offset == first_end);
  }
  write("job-1.log", bytes);
  CHECK(read_job_log(file, first_end).records == Records{from_worker});
}

TEST_CASE_FIXTURE(Log, "text longer than a record is split, and none of it is lost") {
  JobLogWriter(file).append({.text = std::string(max_record_text_bytes + 5, 'x')});
  const Records records = read_all(100);
  REQUIRE(records.size() == 2);
  CHECK(records[0].text.size() + records[1].text.size() == max_record_text_bytes + 5);
}

TEST_CASE_FIXTURE(Log, "a log stops at its limit, and says so once") {
  JobLogWriter writer(file, 50);
  CHECK(writer.append(from_worker));
  CHECK(writer.append(from_worker));
  CHECK_FALSE(writer.append(from_worker));
  CHECK_FALSE(writer.append(from_worker));
  const Records records = read_all(1000);
  REQUIRE(records.size() == 3);
  CHECK(records[2].source == LogSource::rt);
  CHECK(test::contains(records[2].text, "limit of 50 B"));
}

TEST_CASE_FIXTURE(Log, "a missing log is empty, and one of another format is refused") {
  CHECK(read_all(100).empty());
  write("job-1.log", "rtlog02\nwhatever follows");
  CHECK_THROWS_WITH(read_all(100), doctest::Contains("not a job log"));
}

}  // namespace
}  // namespace rt::service
