# Only its header: the library is loaded when a model is first stored in S3 or fetched from it.
find_path(RT_CURL_DIR curl/curl.h REQUIRED)

target_sources(rt_learn PRIVATE account.cpp bucket.cpp folder.cpp http.cpp)
target_include_directories(rt_learn SYSTEM PRIVATE "${RT_CURL_DIR}")
