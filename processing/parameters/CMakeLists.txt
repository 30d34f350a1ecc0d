wayfield_add_module(processing parameters)

target_link_libraries(processing_parameters
  PUBLIC
    core_base
    core_geometry
    processing_crs
    processing_support
)

target_sources(processing_parameters
  PRIVATE
    parameter_values.cpp
    qgis_definitions.cpp
    raster_preloading.cpp
  PUBLIC FILE_SET HEADERS FILES
    common_parameters.h
    parameter_types.h
    parameter_values.h
    qgis_definitions.h
    raster_preloading.h
    unit_parameter.h
)
