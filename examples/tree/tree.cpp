// Nested tasks that all read one stored vector in place. Prints 499999500000.
//   rt submit examples/tree/tree.cpp
#include <numeric>
#include <rt/rt.hpp>

using Numbers = rt::Ref<std::vector<long>>;

// The parameter asks for the ref itself, so that it can be passed on.
long sum(const Numbers& numbers, size_t begin, size_t end) {
  if (end - begin <= 50'000) {
    const rt::View<long> all = rt::view(numbers);
    return std::accumulate(all.begin() + begin, all.begin() + end, 0L);
  }
  const size_t middle = (begin + end) / 2;
  const rt::Ref<long> left = rt::remote<sum>(numbers, begin, middle);
  const rt::Ref<long> right = rt::remote<sum>(numbers, middle, end);
  return rt::get(left) + rt::get(right);  // its CPU is lent out meanwhile
}

int main() {
  std::vector<long> numbers(1'000'000);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::printf("%ld\n", rt::get(rt::remote<sum>(rt::put(numbers), 0, numbers.size())));
}
