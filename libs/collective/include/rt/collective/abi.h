/* The interface between a built job and its node's collective library. Write jobs against
 * <rt/collective.hpp>, which wraps it. It only grows, by the rules of <rt/abi.h>.
 */
#ifndef RT_COLLECTIVE_ABI_H
#define RT_COLLECTIVE_ABI_H

#include <rt/abi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Beside RT_OK, RT_INVALID_ARGUMENT and RT_OUT_OF_MEMORY: the group has failed. */
enum { RT_COLLECTIVE_FAILED = 100 };

/* `count` elements. */
typedef struct {
  void* data;
  size_t count;
} rt_piece;

typedef struct {
  size_t size;
  /* The numbers of the enums in <rt/collective/types.hpp>. */
  int32_t kind;
  int32_t type;
  int32_t op;
  /* The root, or the other end. */
  int32_t peer;
  int32_t as_fp16;
  /* A call that works in place has only outputs, and only an allreduce has several. */
  rt_piece input;
  const rt_piece* outputs;
  size_t output_count;
  /* The elements of each rank's block, or null. */
  const size_t* counts;
  size_t count_count;
  /* The cudaStream_t that last wrote the buffers, if they are on a device. */
  void* stream;
} rt_collective_call;

typedef struct {
  int32_t rank;
  int32_t size;
  int32_t local_rank;
  int32_t local_size;
} rt_collective_place;

/* What rt_load_part("collective") gives. */
typedef struct {
  size_t size;
  /* Why this thread's last failed call failed. */
  const char* (*last_error)(void);
  rt_status (*run)(const rt_collective_call* call);
  /* Copies `call`, but not its buffers. Unless this fails, `done` is called once, on another thread. */
  rt_status (*start)(const rt_collective_call* call,
                     void (*done)(void* context, rt_status status, const char* message), void* context);
  /* The local fields are set only `with_local`, which may wait for the others. */
  rt_status (*place)(int with_local, rt_collective_place* place);
  rt_status (*set_timeout)(double seconds);
  /* The IP address at which the other members reach this one. It lasts until the group forms anew. */
  rt_status (*address)(const char** address);
  /* Forms the group anew. `source` is the lowest rank among those with the most `commits`, or -1 if the
   * others have finished. */
  rt_status (*regroup)(uint64_t commits, int32_t* source);
  /* Whether a member of an elastic group waits to be let in. It may be a moment out of date. */
  rt_status (*has_newcomers)(int* answer);
  /* Tells an elastic group to form no more. */
  rt_status (*finish)(void);
  /* Returns once the other members have called it too, or died, and then only in rank 0. Fails if that dies.
   */
  rt_status (*await_last_word)(void);
} rt_collective;

#ifdef __cplusplus
}
#endif
#endif
