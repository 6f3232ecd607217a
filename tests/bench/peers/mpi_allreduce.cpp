/// Usage: mpi_allreduce PREFIX

#include <mpi.h>

#include "../allreduce.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const std::string lines = time_allreduces(argv[1], [](std::vector<float>& numbers) {
    MPI_Allreduce(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()), MPI_FLOAT, MPI_SUM,
                  MPI_COMM_WORLD);
  });
  if (rank == 0) std::fputs(lines.c_str(), stdout);
  MPI_Finalize();
}
