#include "journal/journal.hpp"

#include <capnp/message.h>
#include <capnp/serialize.h>
#include <fmt/core.h>
#include <rocksdb/db.h>
#include <rocksdb/env.h>
#include <rocksdb/table.h>
#include <rocksdb/write_batch.h>
#include <sys/stat.h>

#include <cerrno>
#include <charconv>
#include <cstring>

#include "base/failure.hpp"
#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "journal/rows.hpp"

namespace rt::journal {
namespace {

constexpr const char* cluster_key = "cluster";
constexpr const char* node_prefix = "node/";
constexpr const char* job_prefix = "job/";
constexpr const char* name_prefix = "name/";
constexpr const char* library_prefix = "library/";

/// Padded, so that the keys sort by number.
std::string key_of(const char* prefix, uint32_t id) { return fmt::format("{}{:010}", prefix, id); }

void check(const rocksdb::Status& status, std::string_view action, const std::string& folder) {
  if (!status.ok())
    throw Failure(fmt::format("cannot {} the journal in {}: {}", action, folder, status.ToString()));
}

/// The version is in a file of its own, since merely opening a database rewrites parts of it.
void check_or_write_version(const std::string& folder) {
  const std::string path = folder + "/FORMAT";
  const std::optional<std::string> content = try_read_file(path);
  if (!content) {
    if (errno != ENOENT) fail_with_errno("cannot read " + path);
    if (::mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST)
      fail_with_errno("cannot make the folder " + folder);
    return replace_file(path, fmt::format("{}\n", format_version), 0600, Durable::yes);
  }
  const std::string_view digits = trim(*content);
  uint32_t version = 0;
  if (std::from_chars(digits.begin(), digits.end(), version).ptr != digits.end() || version == 0) {
    throw Failure(
        fmt::format("{} does not hold a version\n  move {} away to start with no history", path, folder));
  }
  if (version > format_version) {
    throw Failure(
        fmt::format("the journal in {} has format {}, and rt {} reads up to format {}\n"
                    "  use a newer rt, or another RT_HOME",
                    folder, version, RT_VERSION, format_version));
  }
}

/// RocksDB's own log takes time at each start, and every error also comes back as a status.
class NoLogger final : public rocksdb::Logger {
 public:
  NoLogger() : Logger(rocksdb::InfoLogLevel::NUM_INFO_LOG_LEVELS) {}
  using Logger::Logv;
  void Logv(const char*, va_list) override {}
  void LogHeader(const char*, va_list) override {}
};

/// The defaults suit terabytes. This store holds kilobytes of rows and a few libraries, and mostly idles.
rocksdb::Options small_store_options() {
  rocksdb::Options options;
  options.create_if_missing = true;
  options.info_log = std::make_shared<NoLogger>();
  options.write_buffer_size = 4 * limits::mib;
  options.allow_fallocate = false;
  options.max_open_files = 64;
  options.max_file_opening_threads = 1;
  options.skip_stats_update_on_db_open = true;
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  options.compression = rocksdb::kNoCompression;
  // Libraries go in blob files, which compaction does not copy again and again.
  options.enable_blob_files = true;
  options.min_blob_size = 64 * limits::kib;
  options.enable_blob_garbage_collection = true;
  rocksdb::BlockBasedTableOptions table;
  table.no_block_cache = true;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  return options;
}

template <class Row, class Record>
std::string encode(const Record& record) {
  capnp::MallocMessageBuilder message;
  write(message.initRoot<Row>(), record);
  const kj::Array<capnp::word> words = capnp::messageToFlatArray(message);
  return {words.asChars().begin(), words.asChars().size()};
}

template <class Row>
auto decode(const rocksdb::Slice& bytes) {
  // RocksDB does not align its values.
  auto words = kj::heapArray<capnp::word>(bytes.size() / sizeof(capnp::word));
  std::memcpy(words.asBytes().begin(), bytes.data(), words.asBytes().size());
  capnp::FlatArrayMessageReader message(words);
  return read(message.getRoot<Row>());
}

/// Adds one change to a batch.
struct Stage {
  rocksdb::WriteBatch& batch;

  rocksdb::Status operator()(const control::ClusterRecord& cluster) const {
    return batch.Put(cluster_key, encode<proto::ClusterRecord>(cluster));
  }
  rocksdb::Status operator()(const control::NodeRecord& node) const {
    return batch.Put(key_of(node_prefix, number(node.owner.node)), encode<proto::NodeRecord>(node));
  }
  rocksdb::Status operator()(const control::JobRecord& job) const {
    return batch.Put(key_of(job_prefix, number(job.id)), encode<proto::JobRecord>(job));
  }
  rocksdb::Status operator()(const control::EraseJob& erase) const {
    return batch.Delete(key_of(job_prefix, number(erase.job)));
  }
  rocksdb::Status operator()(const control::EraseNode& erase) const {
    return batch.Delete(key_of(node_prefix, number(erase.node)));
  }
  rocksdb::Status operator()(const control::NameRecord& name) const {
    return batch.Put(name_prefix + name.name, encode<proto::NameRecord>(name));
  }
  rocksdb::Status operator()(const control::EraseName& erase) const {
    return batch.Delete(name_prefix + erase.name);
  }
  rocksdb::Status operator()(const control::PutLibrary& put) const {
    return batch.Put(library_prefix + put.hash, put.bytes);
  }
  rocksdb::Status operator()(const control::EraseLibrary& erase) const {
    return batch.Delete(library_prefix + erase.hash);
  }
};

template <class Row>
auto read_rows(rocksdb::DB& db, const std::string& prefix, const std::string& folder) {
  // Without a bound, the step past the last row would read a whole library.
  std::string end = prefix;
  ++end.back();
  const rocksdb::Slice bound(end);
  rocksdb::ReadOptions options;
  options.iterate_upper_bound = &bound;
  const std::unique_ptr<rocksdb::Iterator> row(db.NewIterator(options));
  std::vector<decltype(decode<Row>({}))> records;
  try {
    for (row->Seek(prefix); row->Valid(); row->Next()) records.push_back(decode<Row>(row->value()));
  } catch (const kj::Exception&) {
    throw Failure(fmt::format("the row `{}` of the journal in {} is damaged", row->key().ToString(), folder));
  }
  check(row->status(), "read", folder);
  return records;
}

}  // namespace

Journal::Journal(std::string folder, std::unique_ptr<rocksdb::Env> memory)
    : folder_(std::move(folder)), memory_(std::move(memory)) {
  rocksdb::Options options = small_store_options();
  if (memory_) options.env = memory_.get();
  rocksdb::DB* db = nullptr;
  check(rocksdb::DB::Open(options, folder_, &db), "open", folder_);
  db_.reset(db);
}

Journal::Journal(Journal&& other) noexcept = default;
Journal::~Journal() = default;

Journal Journal::on_disk(const std::string& folder) {
  check_or_write_version(folder);
  return {folder, nullptr};
}

Journal Journal::in_memory() {
  return {"/memory", std::unique_ptr<rocksdb::Env>(rocksdb::NewMemEnv(rocksdb::Env::Default()))};
}

control::Stored Journal::load() const {
  control::Stored stored;
  for (auto& node : read_rows<proto::NodeRecord>(*db_, node_prefix, folder_))
    stored.nodes[node.owner.node] = node;
  for (auto& job : read_rows<proto::JobRecord>(*db_, job_prefix, folder_)) stored.jobs[job.id] = job;
  for (auto& name : read_rows<proto::NameRecord>(*db_, name_prefix, folder_)) stored.names[name.name] = name;
  for (auto& cluster : read_rows<proto::ClusterRecord>(*db_, cluster_key, folder_)) stored.cluster = cluster;
  return stored;
}

void Journal::commit(const control::Changes& changes) {
  rocksdb::WriteBatch batch;
  for (const control::Change& change : changes) check(std::visit(Stage{batch}, change), "write", folder_);
  rocksdb::WriteOptions options;
  options.sync = true;
  check(db_->Write(options, &batch), "write", folder_);
}

std::optional<std::string> Journal::library(const std::string& hash) const {
  std::string bytes;
  const rocksdb::Status status = db_->Get({}, library_prefix + hash, &bytes);
  if (status.IsNotFound()) return std::nullopt;
  check(status, "read", folder_);
  return bytes;
}

}  // namespace rt::journal
