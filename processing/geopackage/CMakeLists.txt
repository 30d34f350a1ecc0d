wayfield_add_module(processing geopackage)

target_link_libraries(processing_geopackage
  PUBLIC
    core_base
    core_geometry
    processing_execution
    processing_input
    processing_sinks
    processing_support
    processing_table
  PRIVATE
    SQLite3::SQLite3
)

target_sources(processing_geopackage
  PRIVATE
    geopackage.cpp
    geopackage_sink.cpp
    layer_copy.cpp
    layer_fingerprint.cpp
    layer_styles.cpp
    rtree_bulk_loader.cpp
    sqlite.cpp
    write_ahead_session.cpp
  PUBLIC FILE_SET HEADERS FILES
    content_hasher.h
    geopackage.h
    geopackage_sink.h
    layer_copy.h
    layer_fingerprint.h
    layer_styles.h
    rtree_bulk_loader.h
    sqlite.h
    write_ahead_session.h
)
