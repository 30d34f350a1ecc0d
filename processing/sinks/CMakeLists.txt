wayfield_add_module(processing sinks)

target_link_libraries(processing_sinks
  PUBLIC
    processing_crs
    processing_support
    processing_table
)

target_sources(processing_sinks
  PRIVATE
    dxf_sink.cpp
    feature_annotator.cpp
    file_format.cpp
    file_sink.cpp
    gpx_sink.cpp
    ogr_layer.cpp
    ogr_sink.cpp
    qgis_sink.cpp
    spooled_sink.cpp
  PUBLIC FILE_SET HEADERS FILES
    alteration_counter.h
    dxf_sink.h
    feature_annotator.h
    file_format.h
    file_sink.h
    gpx_sink.h
    ogr_layer.h
    ogr_sink.h
    qgis_sink.h
    spooled_sink.h
)
