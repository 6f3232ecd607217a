# find_package(rt) gives rt_add_job() and the targets rt::api, rt::bagging, rt::boosting, rt::learn, rt::libtorch and rt::table.
include("${CMAKE_CURRENT_LIST_DIR}/rt-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/add_job.cmake")
