// LEAF's and FLUTE's JSON. A file may have gigabytes, so it is read as a stream of events, and no tree is
// built.
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/failure.hpp"
#include "reading.hpp"

namespace rt::federated {
namespace {

constexpr size_t max_depth = 16;
/// Of Sent140's five fields, the last is the text. Any other list of texts is a sentence's words.
constexpr size_t tweet_fields = 5;

class Events final : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit Events(UserRows& rows) : rows_(rows) {}

  bool null() override { return part_ == Part::other || refuse("null"); }
  bool boolean(bool value) override { return number(value ? 1 : 0); }
  bool number_integer(int64_t value) override { return number(static_cast<double>(value)); }
  bool number_unsigned(uint64_t value) override { return number(static_cast<double>(value)); }
  bool number_float(double value, const std::string&) override { return number(value); }
  bool binary(binary_t&) override { return true; }

  bool string(std::string& text) override {
    if (part_ == Part::labels) rows_.add_label(user(), text);
    if (part_ != Part::samples) return true;
    words_.push_back(std::move(text));
    return end_item();
  }

  bool start_object(size_t) override {
    if (part_ != Part::other) return refuse("an object");
    return enter();
  }
  bool key(std::string& name) override {
    keys_.back() = name;
    return true;
  }
  bool end_object() override { return leave(); }

  bool start_array(size_t) override {
    part_ == Part::other ? void(part_ = part_here()) : counts_.push_back(0);
    return enter();
  }
  bool end_array() override {
    leave();
    if (counts_.empty()) {
      part_ = Part::other;
      return true;
    }
    shape_.resize(std::max(shape_.size(), counts_.size()), -1);
    int64_t& size = shape_[counts_.size() - 1];
    is_ragged_ |= size != -1 && size != counts_.back();
    size = counts_.back();
    counts_.pop_back();
    return part_ == Part::labels || end_item();
  }

  bool parse_error(size_t position, const std::string& last, const nlohmann::json::exception&) override {
    const bool may_be_number = last.ends_with('N') || last.ends_with('I');
    throw Failure("it stops being JSON at byte " + std::to_string(position) +
                  (may_be_number ? "; NaN and Infinity cannot be trained on" : ""));
  }

 private:
  enum class Part : uint8_t { other, samples, labels };

  const std::string& user() const { return keys_[1]; }

  Part part_here() const {
    if (keys_.size() == 2)
      return keys_[0] == "user_data"         ? Part::samples
             : keys_[0] == "user_data_label" ? Part::labels
                                             : Part::other;
    if (keys_.size() != 3 || keys_[0] != "user_data") return Part::other;
    return keys_[2] == "x" ? Part::samples : keys_[2] == "y" ? Part::labels : Part::other;
  }

  bool enter() {
    if (keys_.size() == max_depth) throw Failure("it is nested over " + std::to_string(max_depth) + " deep");
    keys_.emplace_back();
    return true;
  }
  bool leave() {
    keys_.pop_back();
    return true;
  }

  bool refuse(const std::string& what) const {
    throw Failure("user `" + user() + "` has " + what + " among its " +
                  (part_ == Part::labels ? "labels" : "samples"));
  }

  bool number(double value) {
    if (part_ == Part::labels) rows_.add_label(user(), value);
    if (part_ != Part::samples) return true;
    numbers_.push_back(static_cast<float>(value));
    return end_item();
  }

  /// Of a list in a sample, or a whole sample.
  bool end_item() {
    if (!counts_.empty()) return ++counts_.back() > 0;
    if (words_.empty()) {
      if (is_ragged_ || Rows{shape_}.width() != std::max<size_t>(numbers_.size(), 1))
        refuse("lists of unequal length");
      rows_.add_sample(user(), shape_.empty() ? std::vector<int64_t>{1} : shape_, numbers_);
    } else {
      const bool is_tweet = words_.size() == tweet_fields && words_[2] == "NO_QUERY";
      std::string text = is_tweet ? words_.back() : words_[0];
      for (size_t i = 1; i < words_.size() && !is_tweet; ++i) text.append(" ").append(words_[i]);
      rows_.add_sample(user(), text);
    }
    numbers_.clear();
    words_.clear();
    shape_.clear();
    is_ragged_ = false;
    return true;
  }

  UserRows& rows_;
  /// One for each open object or list.
  std::vector<std::string> keys_;
  Part part_ = Part::other;
  /// Of the sample at hand: the items so far of each open list, and the size of those at each depth.
  std::vector<int64_t> counts_;
  std::vector<int64_t> shape_;
  bool is_ragged_ = false;
  std::vector<float> numbers_;
  std::vector<std::string> words_;
};

}  // namespace

void read_json(const std::string& path, UserRows& rows) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail_with_errno("cannot open it");
  if (file.peek() == 0xff || file.peek() == 0xfe) throw Failure("it is UTF-16, and JSON must be UTF-8");
  Events events(rows);
  nlohmann::json::sax_parse(file, &events);
}

}  // namespace rt::federated
