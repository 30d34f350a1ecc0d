wayfield_add_module(processing output)

target_link_libraries(processing_output
  PUBLIC
    core_base
    core_raster
    processing_crs
    processing_execution
    processing_files
    processing_geopackage
    processing_input
    processing_parameters
    processing_sinks
    processing_support
    processing_table
)

target_sources(processing_output
  PRIVATE
    destination.cpp
    geotiff_writer.cpp
    graduated_style.cpp
    layer_loading.cpp
    output_manager.cpp
    output_transaction.cpp
    overwrite_protection.cpp
    raster_style.cpp
    raster_warp.cpp
  PUBLIC FILE_SET HEADERS FILES
    destination.h
    geotiff_writer.h
    graduated_style.h
    layer_loading.h
    output_manager.h
    output_transaction.h
    overwrite_protection.h
    raster_style.h
    raster_warp.h
)
