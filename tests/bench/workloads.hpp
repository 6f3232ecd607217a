// The workloads that `rt bench` lacks. Each prints its figures as lines of a name and a number.
#pragma once

#include <algorithm>
#include <cstdio>
#include <vector>

#include "spin.hpp"

inline void figure(const char* name, double value) { std::printf("%s %.6g\n", name, value); }

/// Calls of `body` a second, after a warm-up.
template <class Body>
double rate(Body body, double stretch_seconds = 1) {
  body();
  double calls = 0;
  const double start = now();
  for (; now() - start < stretch_seconds; ++calls) body();
  return calls / (now() - start);
}

inline int nothing() { return 0; }

void stencil();
void under_load();
void overhead_reservation();
void queued_tasks(size_t count);
void abandon_tasks(size_t count);
void wide_and_many();
void across_nodes();
