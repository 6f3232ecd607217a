#include "part.hpp"

#include "dialect.hpp"
#include "encoding.hpp"

#include <table/cell_text.hpp>
#include <table/names.hpp>

#include <numeric>

namespace rt::table::internal {
namespace {

std::size_t count_lines(std::string_view text) {
  const auto count = [&](char end) {
    std::size_t found = 0;
    for (std::size_t at = text.find(end); at != std::string_view::npos; at = text.find(end, at + 1)) {
      if (end == '\n' || text[at + 1] != '\n') ++found;
    }
    return found;
  };
  return count('\n') + count('\r');
}

/// Without the columns at the end that a final delimiter leaves.
std::vector<std::string_view> names_of(const Heading& heading) {
  std::size_t width = heading.names.size();
  while (!heading.header.empty() && width > 1 && heading.header[width - 1].empty()) --width;
  return {heading.names.begin(), heading.names.begin() + width};
}

/// Whether a line near the top has most of the heading's names.
bool repeats(const Heading& heading, std::span<const Record> sample) {
  if (heading.header.empty()) return false;
  const std::vector<std::string_view> names = names_of(heading);
  const NameIndex index(names);
  return std::ranges::any_of(
      sample.first(std::min(sample.size(), heading.first_row + 1)), [&](const Record& record) {
        return 2 * static_cast<std::size_t>(std::ranges::count_if(
                       record.fields,
                       [&](std::string_view field) { return index.find(field).has_value(); })) >
               names.size();
      });
}

}  // namespace

Part::Part(std::string bytes, const Part* first, Context& context)
    : name_(context.source), text_(to_utf8(std::move(bytes), context)) {
  constexpr std::size_t sample_records = 500;
  if (!text_.ends_with('\n')) text_ += '\n';
  lines_ = count_lines(text_);
  delimiter_ = choose_delimiter(text_, context);
  sample_ = take_sample(Scanner(text_, delimiter_, name_), sample_records);
  if (is_empty()) return;
  if (first != nullptr) {
    follow(*first, context);
    return;
  }
  heading_ = find_heading(sample_, context);
  fields_.resize(heading_.names.size());
  std::iota(fields_.begin(), fields_.end(), 0);
}

void Part::follow(const Part& first, Context& context) {
  const Heading& theirs = first.heading_;
  CsvOptions options{.missing = context.options.missing, .keep_empty_rows = context.options.keep_empty_rows};
  if (theirs.header.empty() || repeats(theirs, sample_)) options.header = !theirs.header.empty();
  Context own{name_, options};
  heading_ = find_heading(sample_, own);
  if (!options.header && !heading_.has_clear_header) {
    options.header = false;
    own.notices.clear();
    heading_ = find_heading(sample_, own);
  }
  context.notices.insert(context.notices.end(), own.notices.begin(), own.notices.end());
  fields_ = first.fields_;
  if (heading_.header.empty()) {
    heading_.names = theirs.names;
  } else {
    const std::vector<std::string_view> ours = names_of(heading_);
    const std::vector<std::string_view> wanted = names_of(theirs);
    const auto found = NameIndex(ours).match(wanted);
    const auto differ = [&](std::string_view how) {
      return Error(cat({name_, " has ", how, first.name_, "; parts must have the same columns"}));
    };
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (!found[i]) throw differ(cat({"no column ", in_quotes(wanted[i]), ", unlike "}));
      fields_[i] = *found[i];
    }
    if (ours.size() > wanted.size()) throw differ("more columns than ");
    heading_.names.resize(theirs.names.size());
  }
  // Thousands of parts would keep more in samples than in text.
  sample_.resize(std::max<std::size_t>(heading_.first_row, 1));
}

RowReader Part::rows(const Context& context) const {
  Scanner scanner(text_, delimiter_, name_);
  // The sample has no empty rows, so the rows start where the heading ends, not at the sample's next record.
  if (heading_.first_row > 0) scanner.skip_to(sample_[heading_.first_row - 1].line + 1);
  return {scanner, heading_, context};
}

std::string_view Part::opening() const {
  Scanner scanner(text_, delimiter_, name_);
  scanner.skip_to(sample_.back().line + 1);
  return std::string_view(text_).substr(0, text_.size() - scanner.bytes_left());
}

}  // namespace rt::table::internal
