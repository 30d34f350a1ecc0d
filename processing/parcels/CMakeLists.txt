wayfield_add_module(processing parcels)

target_link_libraries(processing_parcels
  PUBLIC
    core_coverage
    core_geometry
    core_overlay
    core_raster
    processing_crs
    processing_framework
    processing_input
    processing_output
    processing_parameters
    processing_support
    processing_table
)

target_sources(processing_parcels
  PRIVATE
    dissolve.cpp
    free_space.cpp
    parcel_reader.cpp
    point_table.cpp
    start_point.cpp
    surface_output.cpp
    terrain.cpp
    uncovered_area_output.cpp
  PUBLIC FILE_SET HEADERS FILES
    dissolve.h
    free_space.h
    local_raster_grid.h
    parcel_reader.h
    point_table.h
    start_point.h
    surface_output.h
    terrain.h
    uncovered_area_output.h
)
