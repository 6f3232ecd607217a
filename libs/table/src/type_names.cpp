#include <rt/table/table.hpp>
#include <table/words.hpp>

#include <algorithm>
#include <array>

namespace rt::table {
namespace {

using namespace std::string_view_literals;

// Both are in the order of their enumerators. Stored schemas hold these names.
constexpr std::array type_names{"number"sv, "text"sv, "boolean"sv, "date"sv};
constexpr std::array order_names{"dmy"sv, "mdy"sv, "ymd"sv};

}  // namespace

std::string_view to_string(ColumnType type) { return type_names.at(static_cast<std::size_t>(type)); }
std::string_view to_string(DateOrder order) { return order_names.at(static_cast<std::size_t>(order)); }

DateOrder parse_date_order(std::string_view name) {
  const auto* const found = std::ranges::find(order_names, name);
  if (found == order_names.end())
    throw Error(
        internal::cat({"--date-order is ", internal::in_quotes(name), ", but must be dmy, mdy or ymd"}));
  return static_cast<DateOrder>(found - order_names.begin());
}

}  // namespace rt::table
