wayfield_add_module(processing crs)

target_link_libraries(processing_crs
  PUBLIC
    core_geometry
    core_overlay
    core_transform
    processing_support
  PRIVATE
    PROJ::proj
)

target_sources(processing_crs
  PRIVATE
    coordinate_transform.cpp
    crs.cpp
    crs_lookup.cpp
    crs_resolution.cpp
    local_projection.cpp
    working_crs.cpp
  PUBLIC FILE_SET HEADERS FILES
    coordinate_transform.h
    crs.h
    crs_lookup.h
    crs_resolution.h
    local_projection.h
    pixel_crs.h
    working_crs.h
)
