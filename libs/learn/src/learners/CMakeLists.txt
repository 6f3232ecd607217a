find_path(RT_NANOFLANN_DIR nanoflann.hpp REQUIRED)
target_include_directories(rt_learn PRIVATE ..)
target_include_directories(rt_learn SYSTEM PRIVATE "${RT_NANOFLANN_DIR}")

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS catboost/train.py)
file(READ catboost/train.py script)
configure_file(catboost/script.cpp.in catboost_script.cpp @ONLY)

target_sources(rt_learn PRIVATE
  portfolio.cpp
  common/estimate.cpp common/link.cpp common/model_bytes.cpp common/parallel.cpp common/rounds.cpp
  common/rows.cpp common/settings.cpp common/learner_library.cpp
  trees/keys.cpp trees/predict.cpp trees/sieve.cpp trees/tree.cpp trees/walker.cpp
  catboost/family.cpp catboost/oblivious.cpp catboost/python.cpp "${CMAKE_CURRENT_BINARY_DIR}/catboost_script.cpp"
  forest/binned.cpp forest/family.cpp forest/grower.cpp forest/splitter.cpp
  lightgbm/family.cpp lightgbm/lightgbm.cpp lightgbm/lightgbm_library.cpp lightgbm/lightgbm_text.cpp
  lightgbm/lightgbm_parameters.cpp
  ranks/all_rows.cpp ranks/booster.cpp ranks/lightgbm_network.cpp ranks/lightgbm_rank.cpp
  ranks/parameters.cpp ranks/xgboost_rank.cpp
  neighbours/family.cpp neighbours/points.cpp neighbours/voter.cpp
  network/dense.cpp network/family.cpp network/inputs.cpp network/network.cpp network/training.cpp
  xgboost/binned_matrix.cpp xgboost/family.cpp xgboost/xgboost_library.cpp xgboost/xgboost_text.cpp)

# The libraries are looked for with globs, so that a build notices one that was installed since the last.
function(ship_booster name file licence)
  file(GLOB library CONFIGURE_DEPENDS "${RT_DEPS_DIR}/${name}/${file}")
  if(NOT library)
    message(WARNING "No ${file} in ${RT_DEPS_DIR}/${name}, so its models cannot train: run scripts/setup")
    return()
  endif()
  configure_file("${library}" "${RT_LIB_DIR}/${file}" COPYONLY)
  install(FILES "${library}" DESTINATION lib/rt)
  install(FILES "${licence}" DESTINATION share/doc/rt RENAME LICENSE.${name} OPTIONAL)
endfunction()
ship_booster(lightgbm lib_lightgbm.so "${RT_DEPS_DIR}/lightgbm/LICENSE")
ship_booster(xgboost libxgboost.so /usr/share/common-licenses/Apache-2.0)

# A Python environment cannot be moved, so only the build folder gets the one that scripts/setup makes.
file(MAKE_DIRECTORY "${RT_LIB_DIR}")
file(CREATE_LINK "${RT_DEPS_DIR}/catboost" "${RT_LIB_DIR}/catboost" SYMBOLIC)

set(RT_TORCH_DIR /usr CACHE PATH "The folder with libtorch's include/ and lib/")
file(GLOB torch_headers CONFIGURE_DEPENDS "${RT_TORCH_DIR}/include/ATen/ATen.h")
if(NOT torch_headers)
  message(STATUS "No libtorch in ${RT_TORCH_DIR}, so the two networks cannot train: run scripts/setup")
  return()
endif()
add_library(rt_torch MODULE network/torch_plugin.cpp)
target_include_directories(rt_torch SYSTEM PRIVATE "${RT_TORCH_DIR}/include")
target_link_directories(rt_torch PRIVATE "${RT_TORCH_DIR}/lib")
target_link_libraries(rt_torch PRIVATE torch_cpu c10)
if(EXISTS "${RT_TORCH_DIR}/lib/libtorch_cuda.so")
  # Nothing calls it by name: loading it registers its kernels.
  target_link_libraries(rt_torch PRIVATE -Wl,--no-as-needed torch_cuda -Wl,--as-needed)
endif()
# Clang cannot read libtorch 1.13's headers as C++20.
set_target_properties(rt_torch PROPERTIES CXX_STANDARD 17
  LIBRARY_OUTPUT_DIRECTORY "${RT_LIB_DIR}" CXX_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS rt_torch LIBRARY DESTINATION lib/rt)
add_dependencies(rt_learn rt_torch)
