#include "fusion.hpp"

#include <algorithm>

#include "numbers.hpp"

namespace rt::collective {
namespace {

Type wire_type(const Call& call) { return call.as_fp16 ? Type::float16 : call.type; }

void pack(const Call& call, std::byte* out, double factor) {
  for (const rt_piece& piece : call.outputs) {
    const Memory numbers = memory_of(piece, call.type);
    wire_type(call) == Type::float16 ? convert(out, Type::float16, numbers, call.type, factor)
                                     : copy_to(out, numbers);
    out += piece.count * size_of(wire_type(call));
  }
}

void unpack(const Call& call, const std::byte* in) {
  for (const rt_piece& piece : call.outputs) {
    const ConstMemory numbers(in, piece.count * size_of(wire_type(call)));
    auto* out = static_cast<std::byte*>(piece.data);
    call.as_fp16 ? convert(out, call.type, numbers, Type::float16) : copy_to(out, numbers);
    in += numbers.size();
  }
}

/// A member's share of Adasum: the same stretch of every member's numbers, a row a member.
class Slices {
 public:
  /// The stretch has `width` numbers from `start` on.
  Slices(double* rows, size_t start, size_t width, const std::vector<rt_piece>& pieces)
      : rows_(rows), width_(width) {
    size_t end = 0;
    bounds_.push_back(0);
    for (const rt_piece& piece : pieces)
      bounds_.push_back(std::clamp(end += piece.count, start, start + width) - start);
  }

  /// For each buffer, adds this stretch's part of a·b, a·a and b·b.
  void measure(size_t a, size_t b, std::vector<double>& products) const {
    for (size_t piece = 0; piece + 1 < bounds_.size(); ++piece) {
      double across = 0;
      double left = 0;
      double right = 0;
      for (size_t i = bounds_[piece]; i < bounds_[piece + 1]; ++i) {
        across += at(a, i) * at(b, i);
        left += at(a, i) * at(a, i);
        right += at(b, i) * at(b, i);
      }
      products.insert(products.end(), {across, left, right});
    }
  }

  /// Joins row `b` into row `a`, and returns the products that it has not used.
  const double* join(size_t a, size_t b, const double* products) {
    const auto weight = [](double across, double own) { return own > 0 ? 1 - across / (2 * own) : 1; };
    for (size_t piece = 0; piece + 1 < bounds_.size(); ++piece, products += 3) {
      const double left = weight(products[0], products[1]);
      const double right = weight(products[0], products[2]);
      for (size_t i = bounds_[piece]; i < bounds_[piece + 1]; ++i)
        at(a, i) = left * at(a, i) + right * at(b, i);
    }
    return products;
  }

 private:
  double& at(size_t row, size_t index) const { return rows_[row * width_ + index]; }

  double* rows_;
  size_t width_;
  std::vector<size_t> bounds_;
};

}  // namespace

void Fuser::run(const Call& call, int rank, int size, const Run& run_plain) {
  if (call.op == Op::adasum) return adasum(call, rank, size, run_plain);
  if (call.as_fp16 || call.outputs.size() > 1) return allreduce_packed(call, size, run_plain);
  if (call.op != Op::mean) return run_plain(call);
  Call sum = call;
  sum.op = Op::sum;
  const bool divides_first = call.type == Type::float16;
  if (divides_first) {
    rt_piece& numbers = call.kind == Kind::reduce_scatter ? sum.input : sum.outputs[0];
    const Memory given = memory_of(numbers, call.type);
    const Memory shares = packed_.take(given.size());
    convert(shares.data(), call.type, given, call.type, 1.0 / size);
    numbers.data = shares.data();
  }
  run_plain(sum);
  if (call.outputs.empty() || (call.kind == Kind::reduce && call.peer != rank)) return;
  const Memory result = memory_of(call.outputs[0], call.type);
  divides_first ? copy_to(result.data(), memory_of(sum.outputs[0], call.type))
                : divide(result, call.type, size);
}

void Fuser::allreduce_packed(const Call& call, int size, const Run& run_plain) {
  const Type type = wire_type(call);
  const Memory packed = packed_.take(call.output_count() * size_of(type));
  const bool is_mean = call.op == Op::mean;
  // A sum in fp16 would overflow where the mean does not.
  pack(call, packed.data(), is_mean ? 1.0 / size : 1.0);
  run_plain({.kind = Kind::allreduce,
             .type = type,
             .op = is_mean ? Op::sum : call.op,
             .outputs = {{packed.data(), call.output_count()}}});
  if (is_mean && type != Type::float16) divide(packed, type, size);
  unpack(call, packed.data());
}

/// Neighbouring ranks are joined, then neighbouring pairs, and so on. One with no partner waits for the next
/// level.
void Fuser::adasum(const Call& call, int rank, int size, const Run& run_plain) {
  const Type type = wire_type(call);
  const size_t width = (call.output_count() + size - 1) / size;
  const size_t count = width * size;
  const Memory packed = packed_.take(count * size_of(type));
  std::ranges::fill(packed.subspan(call.output_count() * size_of(type)), std::byte{0});
  pack(call, packed.data(), 1);
  const Memory received = slices_.take(packed.size());
  run_plain({.kind = Kind::all_to_all,
             .type = type,
             .input = {packed.data(), count},
             .outputs = {{received.data(), count}}});

  const Memory wide = wide_.take(count * sizeof(double));
  convert(wide.data(), Type::float64, received, type);
  Slices slices(reinterpret_cast<double*>(wide.data()), rank * width, width, call.outputs);
  for (int gap = 1; gap < size; gap *= 2) {
    std::vector<double> products;
    for (int a = 0; a + gap < size; a += 2 * gap) slices.measure(a, a + gap, products);
    run_plain(
        {.kind = Kind::allreduce, .type = Type::float64, .outputs = {{products.data(), products.size()}}});
    const double* next = products.data();
    for (int a = 0; a + gap < size; a += 2 * gap) next = slices.join(a, a + gap, next);
  }

  convert(received.data(), type, wide.first(width * sizeof(double)), Type::float64);
  run_plain({.kind = Kind::allgather,
             .type = type,
             .input = {received.data(), width},
             .outputs = {{packed.data(), count}},
             .counts = std::vector(size, width)});
  unpack(call, packed.data());
}

}  // namespace rt::collective
