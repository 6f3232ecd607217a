#include <doctest/doctest.h>
#include <sys/mman.h>

#include <map>
#include <random>

#include "base/id_map.hpp"
#include "base/small_bytes.hpp"

using namespace rt;

TEST_CASE("an id map agrees with an ordered map") {
  std::mt19937 random(7);
  IdMap<uint32_t> map;
  std::map<ObjectId, uint32_t> model;
  for (int step = 0; step < 20'000; ++step) {
    const ObjectId id{{NodeId(random() % 2), 1}, random() % 2 * serials_per_block + random() % 150};
    // It fills and empties in turn.
    if (random() % 10 < (step / 2500 % 2 == 0 ? 8U : 0U)) {
      REQUIRE(++map[id] == ++model[id]);
    } else if (model.erase(id) > 0) {
      map.erase(id);
    }
    REQUIRE(map.contains(id) == model.contains(id));
    if (step % 100 != 0) continue;
    std::map<ObjectId, uint32_t> seen;
    for (const auto& [key, value] : map) REQUIRE(seen.emplace(key, value).second);
    REQUIRE((seen == model));
    REQUIRE(map.size() == model.size());
  }
}

TEST_CASE("a pool gives a burst's pages back only once nothing is in use, and works on") {
  using Item = std::array<uint64_t, 512>;
  const auto is_resident = [](Item* item) {
    unsigned char page = 0;
    REQUIRE(::mincore(item, 1, &page) == 0);
    return (page & 1) != 0;
  };
  Pool<Item> pool;
  std::vector<Item*> items(3000);
  for (Item*& item : items) (item = pool.take())->fill(1);
  for (size_t i = 1; i < items.size(); ++i) pool.give_back(items[i]);
  pool.trim();
  CHECK(is_resident(items.back()));
  pool.give_back(items[0]);
  pool.trim();
  CHECK_FALSE(is_resident(items.back()));
  for (Item* item : items) REQUIRE(pool.take() == item);
  CHECK(pool.in_use() == items.size());
}

TEST_CASE("small bytes keep any length, and can be given a part of themselves") {
  SmallBytes<12> bytes;
  for (const size_t size : {0, 12, 13, 5, 100, 40, 1}) {
    const std::string text = std::string(size, 'a') + "z";
    bytes.assign(as_bytes(text));
    CHECK(as_text(bytes.view()) == text);
    bytes.assign(bytes.view().subspan(1));
    CHECK(as_text(bytes.view()) == text.substr(1));
  }
}
