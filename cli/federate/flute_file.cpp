#include "federate/flute_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>

#include "federate/rates.hpp"

namespace rt::cli {
namespace {

namespace fs = std::filesystem;
using federated::ModelSpec;

enum class Strategy : uint8_t { fedavg, fedprox, dga };

/// Of FLUTE's data loaders.
const std::vector<std::string> loader_keys{"pin_memory",
                                           "num_workers",
                                           "num_frames",
                                           "max_batch_size",
                                           "max_samples_per_user",
                                           "min_words_per_utt",
                                           "max_seq_length",
                                           "min_samples_per_user",
                                           "unsorted_batch",
                                           "prepend_datapath",
                                           "tokenizer_type",
                                           "tokenizer_type_fast",
                                           "loader_type",
                                           "task",
                                           "mlm_probability",
                                           "utterance_mvn",
                                           "cache_dir"};

class Reader {
 public:
  Reader(const std::string& path, std::string data, bool checks_paths)
      : file_(path),
        folder_(fs::path(path).parent_path()),
        data_(std::move(data)),
        checks_paths_(checks_paths) {}

  FluteFile read() && {
    const Section root(file_, result_.unused, &file_.root(),
                       {"model_config", "server_config", "client_config", "strategy", "dp_config",
                        "privacy_metrics_config", "seed"});
    for (const char* key : {"model_config", "server_config"}) root.require(key);
    strategy_ =
        static_cast<Strategy>(file_.one_of(root.find("strategy"), {"FedAvg", "FedProx", "DGA"}).value_or(0));
    settings_.seed = file_.integer(root.find("seed"), 0, UINT32_MAX).value_or(0);
    read_client(root);
    read_server(root);
    read_model(root);
    read_privacy(root);
    if (sources_.train.empty()) {
      sources_.train = data_;
      if (data_.empty()) file_.complain(file_.root(), "it names no training data: give that with --data");
    } else if (!data_.empty() && !fs::is_directory(data_)) {
      file_.complain(file_.root(),
                     "it names its training data, so --data can only be the folder that has it");
    }
    if (checks_paths_ && !data_.empty() && ::access(data_.c_str(), R_OK) != 0)
      file_.complain(file_.root(), fmt::format("cannot read --data {}: {}", data_, std::strerror(errno)));
    file_.finish();
    std::ranges::sort(result_.unused, {},
                      [](const std::string& line) { return std::atoi(line.c_str() + line.find(' ')); });
    return std::move(result_);
  }

 private:
  /// As FLUTE's are, a path is relative to the data's folder; or else to the file's, or to the current one.
  void read_path(const Section& section, const char* key, std::string& into) {
    const std::optional<std::string> given = file_.text(section.find(key));
    if (!given) return;
    std::error_code none;
    for (const fs::path& base :
         {fs::path(fs::is_directory(data_, none) ? data_ : folder_), fs::path(folder_), fs::path()}) {
      into = base / *given;
      if (!checks_paths_ || ::access(into.c_str(), R_OK) == 0) return;
    }
    file_.complain(*section.find(key), fmt::format("cannot read {}: {}", *given, std::strerror(errno)));
  }

  Section read_set(const Section& parent, const char* name, std::vector<std::string> known) {
    known.insert(known.end(), {"batch_size", "vocab_dict", "max_num_words"});
    Section set = parent.part(name, known, loader_keys);
    const std::string before = sources_.vocabulary;
    read_path(set, "vocab_dict", sources_.vocabulary);
    if (!before.empty() && before != sources_.vocabulary)
      file_.complain(*set.find("vocab_dict"), "there can be only one vocabulary");
    set.read("max_num_words", sources_.max_tokens, 2, 10'000);
    return set;
  }

  void read_lesson(const Section& set, federated::Lesson& lesson) {
    set.read("batch_size", lesson.batch_size);
    set.read("desired_max_samples", lesson.max_samples);
    set.read("max_grad_norm", lesson.max_gradient_norm);
  }

  void read_quantisation(const Section& section, const char* threshold) {
    if (section.find("quant_bits") == nullptr && section.find(threshold) == nullptr) return;
    int64_t bits = settings_.quantisation.bits > 0 ? settings_.quantisation.bits : 8;
    section.read("quant_bits", bits, 1, 16);
    settings_.quantisation.bits = static_cast<int32_t>(bits);
    section.read(threshold, settings_.quantisation.sparsity, 0, 0.9999);
  }

  void read_client(const Section& root) {
    const Section client =
        root.part("client_config",
                  {"data_config", "optimizer_config", "type", "mu", "quant_bits", "quant_thresh", "epochs"},
                  {"do_profiling", "ignore_subtask", "meta_learning", "stats_on_smooth_grad",
                   "num_skips_threshold", "copying_train_data", "quant_anneal", "annealing_config",
                   "ss_config", "meta_optimizer_config", "convex_model_interp", "semisupervision"});
    client.only("type", "optimization");
    client.read("epochs", settings_.client.epochs);
    read_local_optimizer(client, settings_.client);
    read_quantisation(client, "quant_thresh");
    settings_.client.mu = strategy_ == Strategy::fedprox ? 0.001 : 0;
    strategy_ == Strategy::fedprox ? client.read("mu", settings_.client.mu)
                                   : client.skip("mu", "only FedProx uses it");
    const Section train = read_set(client.part("data_config", {"train"}), "train",
                                   {"list_of_train_data", "desired_max_samples", "max_grad_norm"});
    read_lesson(train, settings_.client);
    read_path(train, "list_of_train_data", sources_.train);
  }

  void read_weighing(const Section& server) {
    const bool is_softmax =
        strategy_ == Strategy::dga && file_.one_of(server.find("aggregate_median"), {"softmax", "mean"}) == 0;
    if (is_softmax) {
      server.read("softmax_beta", settings_.softmax_beta.emplace(1));
      return server.only("weight_train_loss", "train_loss");
    }
    if (strategy_ != Strategy::dga) server.skip("aggregate_median", "only DGA uses it");
    for (const char* key : {"softmax_beta", "weight_train_loss"})
      server.skip(key, "only DGA's softmax uses it");
  }

  void read_server_data(const Section& server) {
    const Section data = server.part("data_config", {"val", "test", "train"});
    // An evaluation's batch size changes no score.
    read_path(read_set(data, "val", {"val_data"}), "val_data", sources_.validation);
    read_path(read_set(data, "test", {"test_data"}), "test_data", sources_.test);
    const Section replay = server.part("server_replay_config", {"server_iterations", "optimizer_config"},
                                       {"ss_config", "updatable_names", "annealing_config"});
    const Section own =
        read_set(data, "train", {"train_data", "train_data_server", "desired_max_samples", "max_grad_norm"});
    if (!replay) return data.skip("train", "only `server_replay_config` uses it");
    federated::Lesson& lesson = settings_.replay.emplace();
    replay.read("server_iterations", lesson.epochs);
    read_local_optimizer(replay, lesson);
    read_lesson(own, lesson);
    if (own.find("train_data_server") != nullptr) own.skip("train_data", "`train_data_server` is used");
    read_path(own, own.find("train_data_server") != nullptr ? "train_data_server" : "train_data",
              sources_.server);
    if (sources_.server.empty())
      file_.complain(*server.find("server_replay_config"),
                     "it needs the server's own data, in data_config.train.train_data_server");
  }

  void read_server(const Section& root) {
    const Section server =
        root.part("server_config",
                  {"max_iteration",
                   "num_clients_per_iteration",
                   "optimizer_config",
                   "annealing_config",
                   "val_freq",
                   "rec_freq",
                   "initial_val",
                   "initial_rec",
                   "data_config",
                   "type",
                   "aggregate_median",
                   "softmax_beta",
                   "weight_train_loss",
                   "initial_lr_client",
                   "lr_decay_factor",
                   "best_model_criterion",
                   "fall_back_to_best_model",
                   "resume_from_checkpoint",
                   "server_replay_config",
                   "stale_prob",
                   "drop_prob",
                   "sampling"},
                  {"wantRL", "RL", "do_profiling", "fast_aggregation", "nbest_task_scheduler", "send_dicts",
                   "initial_lr", "num_skip_decoding", "model_backup_freq"});
    server.require("max_iteration");
    server.read("max_iteration", settings_.rounds);
    server.read("num_clients_per_iteration", settings_.clients_per_round);
    server.read("val_freq", settings_.validate_every);
    server.read("rec_freq", settings_.test_every);
    server.read("initial_val", settings_.validates_at_start);
    server.read("initial_rec", settings_.tests_at_start);
    server.read("initial_lr_client", settings_.client.rate);
    server.read("lr_decay_factor", settings_.client_rate_decay);
    server.read("fall_back_to_best_model", settings_.falls_back);
    server.read("stale_prob", settings_.stale_chance, 0, 1);
    server.read("drop_prob", settings_.drop_chance, 0, 0.999);
    server.only("type", "model_optimization");
    settings_.judges_by_accuracy =
        file_.one_of(server.find("best_model_criterion"), {"loss", "acc", "accuracy"}) > 0;
    settings_.sampling = static_cast<federated::Sampling>(
        file_.one_of(server.find("sampling"), {"fixed", "poisson"}).value_or(0));
    result_.request.resume = file_.boolean(server.find("resume_from_checkpoint"));
    read_server_optimizer(server, settings_);
    read_weighing(server);
    read_server_data(server);
    sources_.needs_validation = settings_.needs_validation() || settings_.validates_at_start;
  }

  void read_model(const Section& root) {
    std::vector<std::string> known{"model_type", "model_folder", "model_file",     "input_dim",
                                   "output_dim", "hidden_dim",   "num_layers",     "embed_dim",
                                   "vocab_dict", "quant_bits",   "quant_threshold"};
    // FLUTE hands this map to the user's own class, so any key may be there.
    std::vector<std::string> others;
    for (const Setting& child :
         root.find("model_config") != nullptr ? root.find("model_config")->children : std::vector<Setting>())
      others.push_back(child.key);
    std::erase_if(others, [&](const std::string& key) { return std::ranges::count(known, key) > 0; });
    const std::vector<std::string> own = known;
    known.insert(known.end(), others.begin(), others.end());
    const Section section = root.part("model_config", known);
    for (const std::string& key : others)
      section.skip(key.c_str(),
                   fmt::format("no built-in model has it; the nearest key is `{}`", nearest(key, own)));

    jobs::FederateRequest& request = result_.request;
    constexpr std::array kinds{ModelSpec::Kind::logistic, ModelSpec::Kind::mlp,  ModelSpec::Kind::cnn,
                               ModelSpec::Kind::gru,      ModelSpec::Kind::lstm, ModelSpec::Kind::lstm,
                               ModelSpec::Kind::script};
    const ModelSpec::Kind kind = request.model.kind = kinds.at(
        file_.one_of(section.require("model_type"), {"LR", "MLP", "CNN", "GRU", "LSTM", "RNN", "TorchScript"})
            .value_or(0));
    const bool is_recurrent = kind == ModelSpec::Kind::gru || kind == ModelSpec::Kind::lstm;
    section.skip("model_folder", "`model_type` picks one of rt's own models");
    section.read("input_dim", request.inputs);
    section.read("output_dim", request.outputs, 1, 100'000);
    read_quantisation(section, "quant_threshold");
    read_path(section, "vocab_dict", sources_.vocabulary);
    if (kind == ModelSpec::Kind::script) section.require("model_file");
    kind == ModelSpec::Kind::script ? read_path(section, "model_file", request.script_path)
                                    : section.skip("model_file", "only TorchScript uses it");
    is_recurrent ? section.read("embed_dim", request.model.embedding)
                 : section.skip("embed_dim", "only a GRU or an LSTM uses it");
    if (is_recurrent && sources_.vocabulary.empty())
      file_.complain(*section.find("model_type"), "it needs a vocabulary file, in `vocab_dict`");
    if (!is_recurrent && kind != ModelSpec::Kind::mlp) {
      for (const char* key : {"hidden_dim", "num_layers"}) section.skip(key, "this model has a fixed size");
      return;
    }
    std::vector<int64_t>& hidden = request.model.hidden = section.integers("hidden_dim");
    if (is_recurrent && hidden.size() > 1)
      file_.complain(*section.find("hidden_dim"),
                     "a recurrent network has one size; `num_layers` repeats it");
    if (const auto layers = file_.integer(section.find("num_layers"), 1, 100))
      hidden.resize(*layers, hidden.empty() ? 128 : hidden.back());
  }

  /// Here a setting that rt cannot honour is a problem: nobody should believe in a protection that is not
  /// there.
  void read_privacy(const Section& root) {
    const Section section =
        root.part("dp_config", {"enable_local_dp", "enable_global_dp", "eps", "delta", "max_grad",
                                "global_sigma", "max_weight", "min_weight", "weight_scaler"});
    federated::Privacy& privacy = settings_.privacy;
    section.read("enable_local_dp", privacy.is_local);
    section.read("enable_global_dp", privacy.is_global);
    const auto read_if = [&](bool is_used, const char* key, double& into, double most, const char* why) {
      if (is_used && std::string_view(key) != "delta") section.require(key);
      is_used ? section.read(key, into, 1e-30, most) : section.skip(key, why);
    };
    read_if(privacy.is_on(), "max_grad", privacy.clip, 1e6, "privacy is not enabled");
    read_if(privacy.is_on(), "delta", privacy.delta, 0.5, "privacy is not enabled");
    read_if(privacy.is_local, "eps", privacy.epsilon, 1e9,
            "only local privacy uses it, and that is not enabled");
    read_if(privacy.is_global, "global_sigma", privacy.sigma, 1e6, "global privacy is not enabled");
    for (const char* key : {"max_weight", "min_weight", "weight_scaler"}) {
      if (!privacy.is_on()) section.skip(key, "privacy is not enabled");
      if (privacy.is_on() && section.find(key) != nullptr)
        file_.complain(*section.find(key),
                       "rt cannot honour this privacy setting: its clients send no weight; remove it");
    }
    const Setting* metrics = root.find("privacy_metrics_config");
    if (metrics == nullptr) return;
    const Setting* applies = metrics->kind == Setting::Kind::map ? metrics->find("apply_metrics") : metrics;
    if (file_.boolean(applies).value_or(false))
      file_.complain(*applies,
                     "rt cannot honour this privacy setting: it measures no leakage; set it to false");
  }

  ConfigFile file_;
  std::string folder_;
  std::string data_;
  bool checks_paths_;
  FluteFile result_;
  federated::Settings& settings_ = result_.request.settings;
  federated::Sources& sources_ = result_.request.sources;
  Strategy strategy_ = Strategy::fedavg;
};

}  // namespace

FluteFile read_flute_file(const std::string& path, const std::string& data, bool checks_paths) {
  return Reader(path, data, checks_paths).read();
}

}  // namespace rt::cli
