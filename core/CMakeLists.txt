# CGAL's options (-frounding-math) apply to all of core, to match the shared precompiled header.
add_compile_options($<TARGET_PROPERTY:CGAL::CGAL,INTERFACE_COMPILE_OPTIONS>)
wayfield_add_precompiled_header(core_pch
  HEADERS <algorithm> <array> <cmath> <functional> <map> <memory> <numbers> <numeric> <optional>
          <queue> <ranges> <span> <string> <unordered_map> <vector>)

add_library(wayfield_core STATIC)
add_library(Wayfield::core ALIAS wayfield_core)
set_target_properties(wayfield_core PROPERTIES EXPORT_NAME core)
target_compile_features(wayfield_core INTERFACE cxx_std_23)
target_compile_options(wayfield_core INTERFACE -ffp-contract=off)
# The modules are not exported, so the installed library names their dependencies itself.
target_link_libraries(wayfield_core
  PUBLIC OpenCV::imgproc
  PRIVATE CGAL::CGAL GEOS::c_api TBB::tbb Threads::Threads)

# A module depends only on modules above it in this list.
add_subdirectory(base)
add_subdirectory(geometry)
add_subdirectory(overlay)
add_subdirectory(triangulation)
add_subdirectory(transform)
add_subdirectory(raster)
add_subdirectory(surface)
add_subdirectory(sampling)
add_subdirectory(voronoi)
add_subdirectory(geodesic)
add_subdirectory(partition)
add_subdirectory(survey)
add_subdirectory(navigation)
add_subdirectory(tsp)
add_subdirectory(coverage)
add_subdirectory(random_walk)
add_subdirectory(maze)
add_subdirectory(segmentation)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/Wayfield)
install(TARGETS wayfield_core EXPORT WayfieldTargets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/wayfield)
install(EXPORT WayfieldTargets NAMESPACE Wayfield:: DESTINATION ${package_directory})
include(CMakePackageConfigHelpers)
write_basic_package_version_file(WayfieldConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ../cmake/FindGEOS.cmake ../cmake/FindOpenCV.cmake ../cmake/WayfieldConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/WayfieldConfigVersion.cmake
        DESTINATION ${package_directory})
