cmake_minimum_required(VERSION 4.4)

# Set here rather than in a preset, so that a plain `cmake` call builds the tested binary.
set(CMAKE_BUILD_TYPE Release CACHE STRING "The build configuration")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Compiler flags of a Release build")

file(STRINGS metadata.txt version_line REGEX "^version=")
string(REPLACE "version=" "" version "${version_line}")
project(Wayfield VERSION ${version} LANGUAGES CXX)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS metadata.txt)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Wayfield requires GCC 16 or later, but ${CMAKE_CXX_COMPILER} is version "
                      "${CMAKE_CXX_COMPILER_VERSION}. Set CXX to a newer compiler.")
endif()

option(WAYFIELD_PLUGIN "Build the QGIS plugin in addition to the core library" ON)
option(WAYFIELD_TESTS "Build the tests and benchmarks" ON)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Fused multiply-add would make results depend on the processor.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(WayfieldModules)

set(CMAKE_POLICY_DEFAULT_CMP0167 NEW) # Makes CGAL 5 use Boost's own CMake package.
set(CGAL_DO_NOT_WARN_ABOUT_CMAKE_BUILD_TYPE TRUE)
find_package(Boost CONFIG REQUIRED)
find_package(CGAL REQUIRED)
find_package(GEOS REQUIRED)
find_package(OpenCV REQUIRED)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(core)
if(WAYFIELD_PLUGIN)
  add_subdirectory(processing)
  add_subdirectory(plugin)
endif()
if(WAYFIELD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

add_custom_target(translations
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DBINARY_DIR=${PROJECT_BINARY_DIR}
          -P ${PROJECT_SOURCE_DIR}/cmake/UpdateTranslations.cmake
  VERBATIM)

# The target graph, for tools/check_includes.py.
cmake_file_api(QUERY API_VERSION 1 CODEMODEL 2)
