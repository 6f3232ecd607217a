# find_package(rt) gives rt_add_job() and the targets rt::api, rt::bagging, rt::boosting, rt::federated, rt::learn,
# rt::libtorch, rt::table and rt::tuning.
include("${CMAKE_CURRENT_LIST_DIR}/rt-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/add_job.cmake")
