# Options, compiler flags and the layout of the build folder.

option(RT_BUILD_TESTS "Build the test suites" ${PROJECT_IS_TOP_LEVEL})
option(RT_WARNINGS_AS_ERRORS "Stop at a compiler warning" OFF)
set(RT_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them")
set(RT_DEPS_DIR "${PROJECT_SOURCE_DIR}/.deps" CACHE PATH "Where scripts/setup put the boosters and the sample data")

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release or Debug" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Designated initialisers that leave fields out are how options and messages are written.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fno-semantic-interposition)
if(RT_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()
add_link_options(LINKER:--as-needed)
if(RT_SANITIZE)
  add_compile_options(-fsanitize=${RT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${RT_SANITIZE})
endif()

# The build folder is laid out like an installation, so `rt` finds its parts the same way in both.
set(RT_BIN_DIR "${PROJECT_BINARY_DIR}/bin")
set(RT_LIB_DIR "${PROJECT_BINARY_DIR}/lib/rt")
set(RT_INCLUDE_DIR "${PROJECT_BINARY_DIR}/include")
set(CMAKE_INSTALL_RPATH "$ORIGIN")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
