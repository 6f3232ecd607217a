#include <doctest/doctest.h>

#include <deque>
#include <filesystem>
#include <forward_list>
#include <list>
#include <rt/rt.hpp>
#include <set>
#include <unordered_map>

namespace {

template <class T>
std::vector<unsigned char> encode(const T& value) {
  std::vector<unsigned char> bytes;
  for (int pass = 0; pass < 2; ++pass) {
    rt_sink sink{bytes.data(), bytes.size(), 0};
    rt::Writer(sink).write(value);
    bytes.resize(sink.size);
  }
  return bytes;
}

template <class T>
bool survives(const T& value) {
  const std::vector<unsigned char> bytes = encode(value);
  return rt::Reader({bytes.data(), bytes.size()}).read<T>() == value;
}

enum class Colour : char { red, blue };
struct Point {
  float x;
  double y;
  bool operator==(const Point&) const = default;
};
struct Tree {
  std::optional<int> weight;
  std::string name;
  std::vector<Tree> children;
  bool operator==(const Tree&) const = default;
};
struct Nothing {
  bool operator==(const Nothing&) const = default;
};
struct Derived : Point {
  int extra;
  bool operator==(const Derived&) const = default;
};
struct WithArray {
  int values[3];
};

}  // namespace

template <>
struct rt::Codec<Derived> {
  static void write(Writer& out, const Derived& value) {
    out.write<Point>(value);
    out.write(value.extra);
  }
  static Derived read(Reader& in) { return {in.read<Point>(), in.read<int>()}; }
};

TEST_CASE("numbers, containers and plain structs travel with no help") {
  CHECK(survives(std::tuple(true, 'c', -3L, 2.5F, Colour::blue, std::byte{7}, std::chrono::seconds(4))));
  CHECK(survives(std::pair(std::string("a\0b", 3), std::wstring(L"wide"))));
  CHECK(survives(std::pair(std::filesystem::path("a/b c"), std::chrono::system_clock::now())));
  CHECK(survives(std::vector<bool>{true, false, true}));
  CHECK(
      survives(std::tuple(std::deque{1, 2}, std::list{3, 4}, std::forward_list{5, 6}, std::multiset{7, 7})));
  CHECK(survives(
      std::unordered_map<std::string, std::map<int, std::array<std::string, 2>>>{{"k", {{1, {"a", "b"}}}}}));
  CHECK(survives(std::vector<std::variant<std::monostate, int, std::string, int>>{{}, "text"}));
  CHECK(survives(std::optional<std::optional<int>>(std::in_place)));
  CHECK(survives(Tree{3, "root", {{{}, "leaf", {}}, {4, "", {{5, "deep", {}}}}}}));
  CHECK(survives(std::pair(Nothing{}, std::vector<Nothing>(3))));
}

TEST_CASE("a view is found however deep in a value it lies, since such a value cannot be stored") {
  struct Batch {
    int size;
    std::optional<std::span<const float>> rows;
  };
  CHECK(rt::detail::borrows<std::map<int, std::vector<std::string_view>>>());
  CHECK(rt::detail::borrows<std::variant<int, Batch>>());
  CHECK_FALSE(rt::detail::borrows<std::tuple<Tree, std::string, Derived, rt::Ref<std::string>>>());
}

TEST_CASE("a Codec adds a type, inside containers too") {
  CHECK(survives(std::vector<Derived>{{{1, 2}, 3}, {{4, 5}, 6}}));
  CHECK_FALSE(rt::detail::is_plain_struct<Derived>());
  CHECK_FALSE(rt::detail::is_plain_struct<WithArray>());
}

TEST_CASE("a vector of plain numbers is read in place, aligned") {
  const std::vector<unsigned char> bytes = encode(std::pair('x', std::vector<Point>{{1, 2}, {3, 4}}));
  rt::Reader in({bytes.data(), bytes.size()});
  in.read<char>();
  const auto points = in.read<std::span<const Point>>();
  CHECK(static_cast<const void*>(points.data()) == bytes.data() + 16);
  CHECK(points[1] == Point{3, 4});
}

TEST_CASE("the bytes of a value never change, since jobs built at different times exchange them") {
  CHECK(encode(
            std::tuple(int16_t{258}, std::optional('a'), std::string("hi"), std::variant<int, bool>(true))) ==
        std::vector<unsigned char>{2, 1, 1, 'a', 2, 0, 0, 0, 0, 0, 0, 0, 'h', 'i', 1, 0, 0, 0, 1});
}

TEST_CASE("reading more than was written is a typed error") {
  const std::vector<unsigned char> bytes = encode(uint64_t{1} << 60);
  CHECK_THROWS_AS(rt::Reader({bytes.data(), bytes.size()}).read<std::vector<double>>(), rt::TypeMismatch);
}

TEST_CASE("outside a job, rt says how to run one") {
  CHECK_THROWS_WITH_AS(rt::put(1), doctest::Contains("rt submit"), rt::InvalidArgument);
}
