wayfield_add_module(processing input)

target_link_libraries(processing_input
  PUBLIC
    core_base
    core_geometry
    core_overlay
    core_raster
    core_transform
    core_triangulation
    processing_crs
    processing_execution
    processing_files
    processing_parameters
    processing_support
    processing_table
    OpenCV::imgproc
)

target_sources(processing_input
  PRIVATE
    dxf_arc_options.cpp
    dxf_drawing.cpp
    geometry_converter.cpp
    input_reader.cpp
    input_registry.cpp
    layer_selection.cpp
    parcel_assembly.cpp
    raster_sampler.cpp
    raster_source.cpp
    vector_source.cpp
  PUBLIC FILE_SET HEADERS FILES
    dxf_arc_options.h
    dxf_drawing.h
    geometry_converter.h
    input_reader.h
    input_registry.h
    layer_selection.h
    named_values.h
    parcel_assembly.h
    raster_grid.h
    raster_sampler.h
    raster_source.h
    vector_source.h
)
