target_include_directories(rt_learn PRIVATE ..)
target_sources(rt_learn PRIVATE
  portfolio.cpp
  common/estimate.cpp common/link.cpp common/model_bytes.cpp common/parallel.cpp common/rounds.cpp
  common/rows.cpp common/settings.cpp common/shared_library.cpp
  trees/keys.cpp trees/predict.cpp trees/sieve.cpp trees/tree.cpp trees/walker.cpp
  lightgbm/family.cpp lightgbm/lightgbm.cpp lightgbm/lightgbm_library.cpp lightgbm/lightgbm_text.cpp)

set(lightgbm "${RT_DEPS_DIR}/lightgbm")
if(EXISTS "${lightgbm}/lib_lightgbm.so")
  configure_file("${lightgbm}/lib_lightgbm.so" "${RT_LIB_DIR}/lib_lightgbm.so" COPYONLY)
  install(FILES "${lightgbm}/lib_lightgbm.so" DESTINATION lib/rt)
  install(FILES "${lightgbm}/LICENSE" DESTINATION share/doc/rt RENAME LICENSE.lightgbm)
else()
  message(WARNING "No LightGBM in ${lightgbm}: run scripts/setup, or set RT_LIGHTGBM_LIBRARY when training")
endif()
