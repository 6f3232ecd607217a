// A dump has a line for each node, parents first:
//
//   0:[f3<1.5] yes=1,no=2,missing=1
//       1:[f0:{2,5}] yes=4,no=3,missing=3
//           3:leaf=0.25
#include "learners/xgboost/xgboost_text.hpp"

#include "learners/common/settings.hpp"
#include "messages.hpp"

#include <cfloat>
#include <charconv>
#include <cmath>

namespace rt::learn::learners {
namespace {

class Line {
 public:
  explicit Line(std::string_view text) : text_(text), rest_(text) {
    while (skip("\t")) {
    }
  }

  bool skip(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  template <class Number>
  Number after(std::string_view word) {
    Number number{};
    require(skip(word));
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), number);
    require(error == std::errc());
    rest_ = {end, rest_.end()};
    return number;
  }

  void require(bool sound) const {
    if (!sound)
      throw Error(
          cat({"cannot read XGBoost's tree at ", in_quotes(text_), "; use the XGBoost that comes with rt"}));
  }

 private:
  std::string_view text_;
  std::string_view rest_;
};

struct Branch {
  Condition condition;
  std::uint32_t left = 0;
  std::uint32_t right = 0;
};

Branch read_branch(Line& line) {
  Condition condition{.feature = line.after<std::uint32_t>(":[f")};
  if (line.skip(":{")) {
    condition.test = Condition::Test::not_among;
    while (!line.skip("}")) {
      condition.categories.push_back(line.after<std::uint32_t>(condition.categories.empty() ? "" : ","));
    }
  } else {
    // "Not under it" is "above the float before it". The bound of a last bin may be infinite.
    const auto bound = static_cast<float>(line.after<double>("<"));
    condition.threshold = std::nextafter(bound, -FLT_MAX);
  }
  const auto yes = line.after<std::uint32_t>("] yes=");
  const auto no = line.after<std::uint32_t>(",no=");
  condition.missing_goes_right = line.after<std::uint32_t>(",missing=") == no;
  return {std::move(condition), yes, no};
}

/// Its leaves add to `output`.
void add_xgboost_tree(std::string_view dump, std::uint32_t output, TreeWriter& writer) {
  Tree tree;
  tree.terms.push_back({output});
  std::unordered_map<std::uint32_t, std::uint32_t> leaf_of_node{{0, 0}};
  for (std::string_view text : split(dump, '\n')) {
    Line line(text);
    const auto found = leaf_of_node.find(line.after<std::uint32_t>(""));
    line.require(found != leaf_of_node.end());
    const std::uint32_t leaf = found->second;
    if (line.skip(":leaf")) {
      tree.terms[leaf].value = static_cast<float>(line.after<double>("="));
      continue;
    }
    const Branch branch = read_branch(line);
    tree.splits.push_back({leaf, writer.intern(branch.condition)});
    tree.terms.push_back({output});
    leaf_of_node[branch.left] = leaf;
    leaf_of_node[branch.right] = tree.splits.size();
  }
  for (std::uint32_t end = 1; end <= tree.terms.size(); ++end) tree.starts.push_back(end);
  writer.add(tree);
}

}  // namespace

const char* xgboost_objective(Problem problem) {
  if (problem == Problem::regression) return "reg:squarederror";
  return problem == Problem::binary ? "binary:logistic" : "multi:softprob";
}

Link link_of_xgboost(std::string_view objective) {
  if (objective == xgboost_objective(Problem::binary)) return Link::logistic;
  if (objective == xgboost_objective(Problem::multiclass)) return Link::softmax;
  const bool is_exponential =
      objective == "count:poisson" || objective == "reg:gamma" || objective == "reg:tweedie";
  return is_exponential ? Link::exponential : Link::identity;
}

std::vector<std::byte> convert_xgboost(std::span<const char* const> dumps, DatasetView data,
                                       const Finish& finish) {
  TreeWriter writer;
  for (std::size_t tree = 0; tree < dumps.size(); ++tree)
    add_xgboost_tree(dumps[tree], tree % finish.base.size(), writer);
  return writer.finish(data, finish);
}

}  // namespace rt::learn::learners
