find_package(Catch2 REQUIRED)

add_subdirectory(bench)

# Optimizing the assertions costs more compile time than it saves run time. AddressSanitizer's
# use-after-return check would double the run time of the oracles; the product code keeps it.
add_compile_options(-Og $<$<CXX_COMPILER_ID:GNU>:--param=asan-use-after-return=0>)
# A precompiled header is built in a library target, and is invalid with an executable's -fPIE.
add_compile_options(-fPIC)
add_compile_definitions(WAYFIELD_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  set(catch_library Catch2::Catch2WithMain)
  set(catch_headers <catch2/catch_test_macros.hpp> <catch2/generators/catch_generators.hpp>)
else()
  add_library(catch2_v2_main OBJECT catch2_v2_main.cpp)
  target_compile_options(catch2_v2_main PRIVATE -O0)
  target_include_directories(catch2_v2_main PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(catch2_v2_main PUBLIC Catch2::Catch2)
  set(catch_library catch2_v2_main)
  set(catch_headers <catch2/catch.hpp>)
endif()

option(WAYFIELD_UNITY_TESTS "Compile the test executables as unity builds" OFF)
if(WAYFIELD_UNITY_TESTS)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
endif()

# Adds the executable `<suite>_tests` and the CTest test `<suite>`. TIMEOUT is in seconds.
function(wayfield_add_catch_suite suite)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TIMEOUT" "LIBRARIES;PRECOMPILE_HEADERS")
  wayfield_add_precompiled_header(${suite}_tests_pch
    HEADERS ${catch_headers} <algorithm> <cmath> <filesystem> <functional> <ranges>
            ${arg_PRECOMPILE_HEADERS}
    LIBRARIES Catch2::Catch2 $<COMPILE_ONLY:wayfield_${suite}>)
  add_executable(${suite}_tests)
  target_link_libraries(${suite}_tests PRIVATE wayfield_${suite} ${catch_library} ${arg_LIBRARIES})
  target_precompile_headers(${suite}_tests REUSE_FROM ${suite}_tests_pch)
  add_test(NAME ${suite} COMMAND ${suite}_tests)
  set_tests_properties(${suite} PROPERTIES TIMEOUT ${arg_TIMEOUT})
endfunction()

add_subdirectory(core)
if(WAYFIELD_PLUGIN)
  set(qgis_test_environment
      QT_QPA_PLATFORM=offscreen
      QGIS_CUSTOM_CONFIG_PATH=${PROJECT_BINARY_DIR}/profile
      QGIS_PLUGINPATH=${PROJECT_BINARY_DIR}/plugins)
  add_subdirectory(processing)
  add_subdirectory(e2e)
endif()
