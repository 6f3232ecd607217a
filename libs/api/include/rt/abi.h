/* The interface between a built job and the runtime. Write jobs against <rt/rt.hpp>, which wraps it.
 *
 * A job built against one version loads in every later one: functions are only added, and a struct that
 * starts with `size` only grows at its end. No exception crosses it. A call that fails returns a status and
 * leaves its message in rt_last_error().
 */
#ifndef RT_ABI_H
#define RT_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum { RT_INTERFACE_VERSION = 1 };

typedef int32_t rt_status;
enum {
  RT_OK = 0,
  RT_TASK_ERROR = 1,
  RT_WORKER_CRASHED = 2,
  RT_ACTOR_DIED = 3,
  RT_OBJECT_LOST = 4,
  RT_CANCELLED = 5,
  RT_TIMEOUT = 6,
  RT_UNSCHEDULABLE = 7,
  RT_OUT_OF_MEMORY = 8,
  RT_DEADLOCK = 9,
  RT_INVALID_ARGUMENT = 10,
  RT_NOT_FOUND = 11,
  RT_NAME_TAKEN = 12,
  RT_TYPE_MISMATCH = 13,
  RT_OUT_OF_DISK = 14
};

/* Why this thread's last failed call failed. */
const char* rt_last_error(void);

typedef struct {
  const void* data;
  size_t size;
} rt_bytes;

/* Refs. Every function that hands one out gives the caller a count, which the caller releases. */

typedef struct {
  uint32_t node;
  uint32_t incarnation;
  uint64_t serial;
} rt_id;
typedef struct rt_ref rt_ref;

void rt_ref_retain(rt_ref* ref);
void rt_ref_release(rt_ref* ref);
rt_id rt_ref_id(const rt_ref* ref);
/* For an id that was read from a value which the caller still holds. */
rt_ref* rt_ref_adopt(rt_id id);

/* Values. A source adds to `size` all that it would write, and writes only what fits in `capacity`. If that
 * was not everything, it is called again with enough room. `data` is aligned to 16. */

typedef struct {
  unsigned char* data;
  size_t capacity;
  size_t size;
} rt_sink;
typedef struct {
  rt_status (*write)(void* context, rt_sink* sink);
  void* context;
} rt_source;

/* As memcpy, and faster for more than the caches hold. */
void rt_copy_large(void* target, const void* source, size_t size);
/* Declares a ref inside the value, which the value then holds. */
void rt_sink_contain(rt_sink* sink, rt_ref* ref);
/* Declares an argument that stands for its value. */
void rt_sink_depend(rt_sink* sink, rt_ref* ref);

rt_status rt_put(rt_source value, rt_ref** result);
/* Waits until `count` refs are ready, or with `until_failure` until one has failed. A negative timeout is
 * none. */
rt_status rt_wait(rt_ref* const* refs, size_t size, size_t count, int until_failure, int64_t timeout_ns);
int rt_is_ready(const rt_ref* ref);
/* The value or the failure of a ready ref. A large value may first have to come from a disk or another node,
 * and then `lease` is not 0: its bytes last until rt_close. Those of a small one last as long as the ref. */
rt_status rt_open(rt_ref* ref, int64_t timeout_ns, rt_bytes* value, uint64_t* lease);
void rt_close(uint64_t lease);
/* Calls `callback` once, on a thread of the runtime, when the ref is ready. */
rt_status rt_on_ready(rt_ref* ref, void (*callback)(void* context), void* context);
rt_status rt_cancel(rt_ref* ref);

/* Resources and options. */

typedef struct {
  const char* name;
  double amount;
} rt_custom_resource;

typedef struct {
  size_t size;
  double cpus;
  double overhead_cpus;
  double gpus;
  int64_t memory_bytes;
  int64_t gpu_memory_bytes;
  const rt_custom_resource* custom;
  size_t custom_count;
} rt_resources;

typedef struct {
  const char* key;
  const char* value;
} rt_label;

typedef struct {
  size_t size;
  const char* name;
  const rt_resources* resources;
  /* Null for the default. */
  const int32_t* retries;
  const double* timeout_seconds;
  int32_t restarts;
  int32_t priority;
  int32_t concurrency;
  rt_ref* reservation;
  size_t reserved_bundle;
  const rt_label* labels;
  size_t label_count;
  /* Empty for any. */
  const char* node;
  int32_t spread;
  int32_t detached;
  /* Unless 0, a group is elastic: so many start all or none, and the rest whenever there is room. */
  uint64_t least_members;
  /* Above 1, a group's members are dealt over so many of the reservation's bundles, from `reserved_bundle`
   * on. */
  size_t reserved_bundles;
} rt_options;

/* Functions. A thunk settles its call's promise before it returns, unless it defers. */

typedef struct rt_function rt_function;
typedef struct rt_promise rt_promise;
typedef struct {
  size_t size;
  rt_promise* promise;
  /* The actor, for a method. */
  void* self;
  rt_bytes arguments;
  const rt_bytes* dependencies;
  size_t dependency_count;
  /* For a constructor: what the actor last saved, or null. */
  const rt_bytes* saved_state;
} rt_call;

/* `spelling`, for display, is a mangled type or a __PRETTY_FUNCTION__ that ends in "= NAME]". `key` is equal
 * for one method in two jobs. */
const rt_function* rt_register(void (*thunk)(const rt_call*), const char* spelling, const char* key);

/* A promise that is not fulfilled, because this returned a failure, must still be rejected. */
rt_status rt_fulfil(rt_promise* promise, rt_source value);
/* `exception_type` is mangled, or null if nothing was thrown. */
void rt_reject(rt_promise* promise, rt_status status, const char* exception_type, const char* message);
/* Fulfils a constructor's promise. `save` is null, or calls rt_save with the state of `self`. */
void rt_become(rt_promise* promise, void* self, void (*destroy)(void* self), void (*save)(void* self));
rt_status rt_save(rt_source state);
/* Adds an item to the stream of the calling thread's call, and waits while its consumer is far behind. */
rt_status rt_yield(rt_source item);
/* A ref to the next item of a call that this process submitted. After the last, it fails with RT_NOT_FOUND.
 */
rt_status rt_next(rt_ref* stream, rt_ref** item);
/* Trades a method's promise for one that any thread may settle after the thunk has returned. */
rt_promise* rt_defer(rt_promise* promise);

/* `actor` is null for a task, and `options` for the defaults. */
rt_status rt_submit(const rt_function* function, rt_ref* actor, const rt_options* options,
                    rt_source arguments, rt_ref** result);

/* Alarms, on which coroutines are built. An alarm rings on the thread that set it: inside rt_run_alarms, or
 * while a worker's thread has no call to run. Any thread may trigger one; only its own may clear it. */

typedef struct rt_alarm rt_alarm;
enum {
  /* Each time that it is triggered, by its own thread as a rule. */
  RT_ALARM_TRIGGER = 0,
  /* The same, by something that rt cannot see, so that waiting for it is never taken for a deadlock. */
  RT_ALARM_OUTSIDE = 1,
  /* Once, after `delay_ns`. */
  RT_ALARM_DELAY = 2,
  /* Once, when `ref` is ready. */
  RT_ALARM_READY = 3,
  /* Once, when rt_open of `ref` would not have to wait. That stays so until the alarm is cleared. */
  RT_ALARM_VALUE = 4,
  /* Once, when the asynchronous call that set it has been cancelled, or has run out of time. */
  RT_ALARM_UNWANTED = 5
};
typedef struct {
  size_t size;
  int32_t kind;
  rt_ref* ref;
  int64_t delay_ns;
  void (*ring)(void* context);
  /* Null, or what to call if the thread ends first. */
  void (*orphan)(void* context);
  void* context;
} rt_alarm_options;
rt_status rt_alarm_set(const rt_alarm_options* options, rt_alarm** alarm);
void rt_alarm_trigger(rt_alarm* alarm);
void rt_alarm_clear(rt_alarm* alarm);
/* Rings the calling thread's alarms until `is_done`, which is asked first and after each. */
rt_status rt_run_alarms(int (*is_done)(void* context), void* context, int64_t timeout_ns);
int rt_has_failed(const rt_ref* ref);
/* Whether the calling thread has used over half of its stack. */
int rt_stack_is_low(void);
/* Trades a call's promise for one that an alarm may settle after the thunk has returned. The alarms that are
 * set from now on, and by those in turn, belong to the call. When it is settled and has none left,
 * `destroy(kept)` is called. With `borrows`, the bytes of its arguments last until then too. */
rt_promise* rt_begin_async(rt_promise* promise, void* kept, void (*destroy)(void* kept), int borrows);
/* Lets the actor start other calls before the asynchronous call that says so is settled. */
void rt_allow_reentry(void);

/* Actors. */

enum { RT_SPAWN_GROUP = 1, RT_SPAWN_GET_IF_EXISTS = 2, RT_SPAWN_KEEPS_ARGUMENTS = 4, RT_SPAWN_SAVES = 8 };
/* Refuses a count that is out of range before it writes to `actors`. */
rt_status rt_spawn(const rt_function* constructor, const rt_options* options, rt_source arguments,
                   int64_t count, uint32_t flags, rt_ref** actors);
/* Ends an actor, or takes a reservation's name away. */
rt_status rt_kill(rt_ref* actor);
/* `class_spelling` is as for rt_register, or null for a reservation. */
rt_status rt_find(const char* name, const char* class_spelling, rt_ref** actor);

/* Of the options, it reads the name, the labels, the node and `detached`. */
rt_status rt_reserve(const rt_resources* const* bundles, size_t count, int32_t strategy,
                     const rt_options* options, rt_ref** reservation);

/* Where the caller runs. Strings last until the thread's next call of the same function. */

typedef struct {
  size_t size;
  uint32_t job;
  int32_t is_driver;
  const char* node;
  const char* function;
  uint32_t attempt;
  uint32_t rank;
  uint32_t group_size;
  uint32_t threads;
  const char* const* gpu_ids;
  size_t gpu_count;
} rt_context;
rt_status rt_get_context(rt_context* context);

typedef struct {
  size_t size;
  const char* name;
  const rt_resources* total;
  const rt_resources* free;
  const rt_label* labels;
  size_t label_count;
} rt_node;
rt_status rt_nodes(void (*visit)(void* context, const rt_node* node), void* context);
/* Those that an autoscaler could still add. */
rt_status rt_future_nodes(void (*visit)(void* context, const rt_node* node), void* context);

/* Sends a record of a run or a metric, of up to 1 MiB, to the node that keeps the job's log. */
rt_status rt_publish(const void* record, size_t size);

/* The table of functions of a part of rt that each node loads on demand, such as "collective". */
rt_status rt_load_part(const char* name, const void** table);

/* What a job library exports as `rt_job_entry`. */
typedef struct {
  uint32_t interface_version;
  int (*main)(int, char**, char**);
} rt_job;

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
