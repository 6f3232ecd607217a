# A user's project. With -DRT_URL=..., it fetches rt from there.
cmake_minimum_required(VERSION 3.25)
project(user CXX)

if(RT_URL)
  include(FetchContent)
  FetchContent_Declare(rt GIT_REPOSITORY "${RT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(rt)
else()
  find_package(rt REQUIRED)
endif()
rt_add_job(hello ../../../../examples/hello/hello.cpp)
rt_add_job(bagging ../../../../examples/bagging/bagging.cpp)
