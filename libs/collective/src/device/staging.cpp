#include "staging.hpp"

namespace rt::collective::device {

Call Staging::bring_out(const Call& call, const Residence& where, Gpu& gpu) {
  const bool reads_outputs = call.kind == Kind::allreduce || call.kind == Kind::reduce ||
                             (call.kind == Kind::broadcast && call.peer == rank_);
  Call staged = call;
  std::byte* next = memory_.take((call.input.count + call.output_count()) * size_of(call.type)).data();
  for (size_t i = 0; i < where.is_on_device.size(); ++i) {
    if (!where.is_on_device[i]) continue;
    rt_piece& piece = i == 0 ? staged.input : staged.outputs[i - 1];
    const size_t bytes = piece.count * size_of(call.type);
    if (i == 0 || reads_outputs) gpu.download(piece.data, next, bytes);
    piece.data = next;
    next += bytes;
  }
  return staged;
}

void Staging::take_back(const Call& call, const Call& staged, Gpu& gpu) const {
  const bool is_root = call.peer == rank_;
  if (call.kind == (is_root ? Kind::broadcast : Kind::reduce)) return;
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    const rt_piece& piece = call.outputs[i];
    if (staged.outputs[i].data != piece.data)
      gpu.upload(staged.outputs[i].data, piece.data, piece.count * size_of(call.type));
  }
}

}  // namespace rt::collective::device
