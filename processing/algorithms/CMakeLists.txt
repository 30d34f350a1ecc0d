wayfield_add_module(processing algorithms)

target_link_libraries(processing_algorithms
  PUBLIC
    core_base
    core_coverage
    core_geodesic
    core_geometry
    core_maze
    core_overlay
    core_partition
    core_random_walk
    core_raster
    core_sampling
    core_segmentation
    core_surface
    core_survey
    core_transform
    core_triangulation
    core_tsp
    core_voronoi
    processing_crs
    processing_execution
    processing_formats
    processing_framework
    processing_input
    processing_output
    processing_parameters
    processing_parcels
    processing_sinks
    processing_support
    processing_table
  PRIVATE
    OpenCV::imgproc
)

target_sources(processing_algorithms
  PRIVATE
    cliptogrid.cpp
    enclose.cpp
    surveyplan.cpp
  PUBLIC FILE_SET HEADERS FILES
    registry.h
)

add_subdirectory(divide)
add_subdirectory(estimate)
add_subdirectory(export)
add_subdirectory(import)
add_subdirectory(locate)
add_subdirectory(maze)
add_subdirectory(mow)
add_subdirectory(route)
add_subdirectory(scatter)
add_subdirectory(sitegrid)
add_subdirectory(surface)
add_subdirectory(voronoi)
add_subdirectory(wander)
