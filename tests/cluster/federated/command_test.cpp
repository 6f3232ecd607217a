// `rt federate`, with the models that come with rt.
#include <algorithm>
#include <csignal>
#include <filesystem>
#include <random>

#include "support/checks.hpp"
#include "support/hosts.hpp"

namespace rt::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* fashion = "/usr/share/datasets/fashion-mnist";
const std::string here = RT_SOURCE_DIR "/tests/cluster/federated/";
const std::string flutes = RT_SOURCE_DIR "/../shared/data/federated/";

bool has_pytorch() {
  return fs::exists("/usr/lib/python3/dist-packages/torch") &&
         fs::exists("/usr/lib/python3/dist-packages/h5py");
}

Json json_in(const Result& result) {
  REQUIRE_MESSAGE(result.status == 0, result);
  return Json::parse(result.out);
}

/// Three classes, by which of three numbers is the largest.
std::string table() {
  std::mt19937 random(1);
  std::string text = "a,b,c,kind\n";
  for (int row = 0; row < 2000; ++row) {
    const std::vector<uint64_t> values{random() % 1000, random() % 1000, random() % 1000};
    for (const uint64_t value : values) text += std::to_string(value) + ",";
    text += "k" + std::to_string(std::ranges::max_element(values) - values.begin()) + "\n";
  }
  return text;
}

struct Federate : Sandbox {
  Words command(const std::string& config, const Words& flags) const {
    return joined({"federate", write("config.yaml", config), "--json"}, flags);
  }
  Result python(const char* task) const {
    return run({"/usr/bin/python3", here + "with_torch.py", task}, options());
  }
};

TEST_CASE_FIXTURE(
    Federate,
    "with a TorchScript model, FedAvg equals centralised descent and FedProx PyTorch's, from JSON and HDF5" *
        doctest::skip(!has_pytorch())) {
  check_success(python("make"));
  const auto check_against = [&](const char* task, const std::string& strategy, const std::string& client,
                                 const Words& flags) {
    check_success(rt(
        command("model_config: {model_type: TorchScript, model_file: first.pt}\nstrategy: " + strategy +
                    "\nserver_config: {max_iteration: 20, num_clients_per_iteration: 6, optimizer_config: "
                    "{type: sgd, lr: 1}}\n"
                    "client_config: {data_config: {train: {batch_size: 100}}, optimizer_config: {lr: 0.5}" +
                    client + "}\n",
                joined(flags, {"--holdout", "0"}))));
    const Json compared = json_in(python(task));
    CHECK(compared["moved"].number() > 0.05);
    CHECK(compared["error"].number() < 1e-5);
  };
  check_against("central", "FedAvg", "", {"--data", "users.json"});
  check_against("fedprox", "FedProx", ", mu: 0.7, epochs: 5", {"--data", "users.hdf5", "--rounds", "1"});
  check_success(
      rt(command("model_config: {model_type: MLP, hidden_dim: 7}\nserver_config: {max_iteration: 1, "
                 "num_clients_per_iteration: 2}",
                 {"--data", "users.hdf5"})));
  CHECK(json_in(python("shapes")).dump() == "[[7,5],[7],[3,7],[3]]");
  check_failure(rt(command("model_config: {model_type: TorchScript, model_file: normed.pt}\nserver_config: "
                           "{max_iteration: 1, num_clients_per_iteration: 6}",
                           {"--data", "users.json"})),
                {"more than 1 value per channel"});
}

constexpr const char* eventful = R"(
model_config: {model_type: MLP, hidden_dim: 8}
strategy: DGA
dp_config: {enable_global_dp: true, max_grad: 1, global_sigma: 0.05}
server_config:
  max_iteration: 400
  optimizer_config: {type: adam, lr: 0.01}
  stale_prob: 0.2
  drop_prob: 0.1
  fall_back_to_best_model: true
client_config: {quant_bits: 6, optimizer_config: {lr: 0.1}}
)";

TEST_CASE_FIXTURE(Federate,
                  "the model is the same on any workers, when one is killed, and when the run is killed or "
                  "stopped and resumed") {
  start_head({"--num-cpus", "3"});
  const std::string data = write("rows.csv", table());
  const auto into = [&](const std::string& out, const char* workers) {
    return command(eventful, {"--data", data, "--clients", "50", "--dirichlet", "1", "--out", out,
                              "--workers", workers});
  };
  const auto state_in = [&](const std::string& out) {
    const std::string bytes = read_file(path(out + "/checkpoint"));
    return Json::parse(bytes.substr(0, bytes.find('\n')))["checksum"].text();
  };
  const Result alone = rt(into("alone", "1"));
  CHECK(json_in(alone)["score"].number() > 0.85);
  CHECK(occurrences(alone.err, "epsilon") == 400);

  Process wounded = rt_in_background(into("wounded", "3"));
  REQUIRE(wounded.wait_for_output("round 5 of"));
  const Json actors = json({"list", "actors", "--state", "alive", "--name", "Worker"});
  REQUIRE(actors.items().size() == 3);
  ::kill(static_cast<pid_t>(actors.items()[1]["pid"].integer()), SIGKILL);
  check_says(check_success(wounded.wait()), "its clients are run again");
  CHECK(state_in("wounded") == state_in("alone"));

  for (const int signal : {SIGKILL, SIGINT}) {
    const std::string out = "ended-" + std::to_string(signal);
    Process ended = rt_in_background(joined(into(out, "2"), {"--rounds", "100000"}));
    REQUIRE(wait_until([&] {
      return signal == SIGKILL ? fs::exists(path(out + "/checkpoint")) : contains(ended.err(), "round 5 of");
    }));
    if (signal == SIGINT) ended.signal(signal);
    for (const pid_t pid : signal == SIGKILL ? processes_named("rt-worker") : std::vector<pid_t>())
      ::kill(pid, signal);
    const Result cut_short = ended.wait();
    CHECK(cut_short.status != 0);
    if (signal == SIGINT) CHECK(Json::parse(cut_short.out)["rounds"].items().size() >= 5);
    // However far it came, both go on for a while.
    const std::string bytes = read_file(path(out + "/checkpoint"));
    const Words rounds{
        "--rounds", std::to_string(Json::parse(bytes.substr(0, bytes.find('\n')))["round"].integer() + 30)};
    check_says(check_success(rt(joined(into(out, "3"), rounds))), "resuming after round");
    check_success(rt(joined(into(out + "-whole", "2"), rounds)));
    CHECK(state_in(out) == state_in(out + "-whole"));
  }
}

TEST_CASE_FIXTURE(Federate, "a terminal shows a bar below the rounds") {
  write("table.csv", table());
  const std::string words =
      " federate " RT_SOURCE_DIR "/examples/federated/logistic.yaml --data table.csv --clients 20 --rounds 3";
  const Result result =
      check_success(run({"script", "-qec", rt_program() + words, "/dev/null"}, options({{"TERM", "xterm"}})));
  for (const char* part : {"round 2 of 3: loss", "####] 3 of 3 rounds", "Test accuracy"})
    check_says(result, part);
}

TEST_CASE_FIXTURE(Federate, "a checkpoint of format 1 is resumed") {
  write("rt-federated/checkpoint", read_file(here + "format-1.checkpoint"));
  const Result result = rt(command(
      eventful, {"--data", write("rows.csv", table()), "--clients", "50", "--rounds", "21", "--resume"}));
  check_says(result, "resuming after round 20");
  const Json rounds = json_in(result)["rounds"];
  REQUIRE(rounds.items().size() == 21);
  CHECK(rounds.items()[20]["test_loss"].number() < rounds.items()[9]["test_loss"].number());
}

TEST_CASE_FIXTURE(Federate, "a GRU learns the next word, and an LSTM a text's label") {
  const Words texts{"one two three four", "two three four", "four one two", "three four one two"};
  write("words.txt", "one\ntwo\nthree\nfour\n");
  for (const std::string model : {"GRU", "LSTM"}) {
    Json own = Json::object().set("x", Json::Array(texts.begin(), texts.end()));
    if (model == "LSTM") own.set("y", Json::Array{0, 0, 1, 1});
    Json users = Json::object();
    for (int user = 0; user < 20; ++user) users.set(std::to_string(user), own);
    const std::string config =
        "model_config: {model_type: " + model +
        ", hidden_dim: 8, embed_dim: 8, vocab_dict: words.txt}\n"
        "server_config: {max_iteration: 30, num_clients_per_iteration: 2}\n"
        "client_config: {optimizer_config: {lr: 1}, data_config: {train: {max_num_words: 5}}}";
    CHECK(
        json_in(rt(command(
            config, {"--data", write("texts.json", Json::object().set("user_data", users).dump())})))["score"]
            .number() == 1);
  }
}

TEST_CASE_FIXTURE(Federate, "all of a file's problems are listed once, by line, before anything starts") {
  const Result result =
      rt(command("model_config: {model_type: CNM}\n"
                 "dp_config: {enable_local_dp: true, eps: 1, max_grad: 1, max_weight: 5}\n"
                 "privacy_metrics_config: {apply_metrics: true}\n"
                 "server_config:\n  max_iteration: many\n  val_frq: 3\n  data_config: {test: {test_data: "
                 "absent.json}}\n",
                 {}));
  for (const char* words : {"line 1", "LR, MLP, CNN", "line 2", "it measures no leakage", "line 5", "line 6",
                            "`val_freq`", "cannot read absent.json", "--data"})
    check_says(result, words);
  CHECK(occurrences(result.err, "error:") == 1);
  CHECK(occurrences(result.err, "cannot honour") == 2);
  CHECK(!fs::exists(path("rt-federated")));
}

TEST_CASE_FIXTURE(Federate,
                  "a model that does not fit the data, or that diverges, gets one error with the cause") {
  const Words flags{"--data", write("rows.csv", table()), "--clients", "20"};
  for (const auto& [config, words] :
       {std::pair("{model_type: CNN}", "a CNN needs images"),
        {"{model_type: LR, input_dim: 784}", "`input_dim` is 784"},
        {"{model_type: TorchScript, model_file: rows.csv}", "cannot load the TorchScript file"},
        {"{model_type: MLP}\nclient_config: {optimizer_config: {lr: 1e20}}", "training has diverged"}}) {
    const Result result =
        rt(command(std::string("server_config: {max_iteration: 3}\nmodel_config: ") + config, flags));
    check_failure(result, {words});
    CHECK_MESSAGE(occurrences(result.err, "\n") <= 4, result);
  }
}

TEST_CASE_FIXTURE(Federate, "the examples learn Fashion-MNIST" * doctest::skip(!fs::exists(fashion))) {
  const std::string file = RT_SOURCE_DIR "/examples/federated/logistic.yaml";
  CHECK(json_in(rt({"federate", file, "--data", fashion, "--json"}))["score"].number() > 0.75);
  CHECK(occurrences(read_file(path("rt-federated/metrics.csv")), "\n") == 101);
  const Result own = check_success(rt({"submit", EXAMPLE, "--", fashion}));
  CHECK_MESSAGE(std::stod(own.out.substr(own.out.find("accuracy ") + 9)) > 0.7, own);
}

TEST_CASE_FIXTURE(Federate, "FLUTE's own file runs, and what is not used is named" *
                                doctest::skip(!fs::exists(fashion) || !fs::exists(flutes))) {
  const Result result = rt({"federate", flutes + "flute-lr-mnist.yaml", "--data", fashion, "--json"});
  CHECK(json_in(result)["score"].number() > 0.75);
  CHECK(json_in(result)["clients"].integer() == 1000);
  for (const char* key : {"model_folder", "softmax_beta"}) check_says(result, key);
}

TEST_CASE_FIXTURE(Network, "a CNN trains across two hosts, and its accuracy rises" *
                               doctest::skip(!may_make_hosts() || !fs::exists(fashion))) {
  const Host& head = add_host("head");
  const Host& other = add_host("other");
  head.node().start({"--head", "--listen", "all", "--num-cpus", "1"});
  other.node().start(joined(other.prepare_to_join(head, head.ipv4() + ":7265"), {"--num-cpus", "1"}));
  const std::string config =
      fs::exists(flutes) ? read_file(flutes + "flute-cnn-femnist.yaml")
                         : "model_config: {model_type: CNN}\nserver_config: {max_iteration: 9, "
                           "initial_lr_client: 0.1}\nclient_config: {data_config: {train: {batch_size: 20}}}";
  replace_file(head.file("cnn.yaml"), config, 0644, Durable::no);
  const Json result = json_in(
      head.node().rt({"federate", "cnn.yaml", "--data", fashion, "--rounds", "10", "--json"}, {}, 5min));
  CHECK(result["workers"].integer() == 2);
  // By chance it would be a tenth.
  CHECK(result["score"].number() > 0.4);
}

}  // namespace
}  // namespace rt::test
