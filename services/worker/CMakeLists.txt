rt_service(worker SOURCES backtraces.cpp main.cpp surroundings.cpp LINK rt_client backtrace ${CMAKE_DL_LIBS})
# A job's `throw` must reach the worker's __cxa_throw, and nothing else of the worker's may be visible to it.
target_link_options(rt-worker PRIVATE LINKER:--export-dynamic-symbol=__cxa_throw)
