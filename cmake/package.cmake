# What `cmake --install` adds to the targets' own files, and the Debian package that `cpack` makes of it.

include(CMakePackageConfigHelpers)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/rt-config-version.cmake" COMPATIBILITY AnyNewerVersion)
install(EXPORT rt NAMESPACE rt:: FILE rt-targets.cmake DESTINATION lib/cmake/rt)
install(FILES cmake/rt-config.cmake cmake/add_job.cmake "${PROJECT_BINARY_DIR}/rt-config-version.cmake"
  DESTINATION lib/cmake/rt)
install(FILES LICENSE README.md DESTINATION share/doc/rt)
install(FILES LICENSE DESTINATION share/doc/rt RENAME copyright)
install(DIRECTORY docs examples DESTINATION share/doc/rt PATTERN CMakeLists.txt EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The rt project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# `rt build` compiles, and `rt submit` does for a .cpp.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++ (>= 4:12)")
# Loaded on demand, for s3:// paths.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libcurl4")
if(TARGET rt_torch)
  # With the reference BLAS that libtorch would settle for, a network trains ten times slower.
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libopenblas0-openmp")
endif()
if(TARGET rt_cuda)
  # The driver comes with the machine, and is no dependency. The search for those still has to find a file.
  configure_file("${RT_CUDA_DRIVER}" "${PROJECT_BINARY_DIR}/driver/libcuda.so.1" COPYONLY)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS "${PROJECT_BINARY_DIR}/driver")
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS python3-venv)
set(CPACK_STRIP_FILES ON)
include(CPack)
