// The stencil of ../busy.cpp on two ranks of Open MPI, each with half of the columns.
#include <mpi.h>

#include <array>
#include <cstdio>

#include "../spin.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double speed = steps_per_microsecond();
  MPI_Bcast(&speed, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);

  // The order is the steps of a task and the rows. Rank 0 times the runs, and ends them with no rows.
  const auto run = [rank](std::array<uint64_t, 2> order) {
    MPI_Bcast(order.data(), 2, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    std::array<uint64_t, 2> own{1, 1};
    std::array<uint64_t, 2> other{};
    for (uint64_t row = 0; row < order[1]; ++row) {
      MPI_Sendrecv(own.data(), 2, MPI_UINT64_T, 1 - rank, 0, other.data(), 2, MPI_UINT64_T, 1 - rank, 0,
                   MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      own = {spin(order[0], other[1] ^ own[0] ^ own[1]), spin(order[0], own[0] ^ own[1] ^ other[0])};
    }
    return order[1] > 0;
  };
  if (rank == 0) {
    const auto timed = [&](uint64_t steps, int rows) { run({steps, static_cast<uint64_t>(rows)}); };
    std::printf("shortest_useful_task_us %.4g\n", shortest_useful_task_us(speed, timed));
    run({0, 0});
  }
  while (rank != 0 && run({})) {
  }
  MPI_Finalize();
}
