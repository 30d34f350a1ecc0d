wayfield_add_module(processing formats)

target_link_libraries(processing_formats
  PUBLIC
    core_geometry
    core_triangulation
    processing_crs
    processing_support
    processing_table
)

target_sources(processing_formats
  PRIVATE
    column_alignment.cpp
    column_mapping.cpp
    deed_file.cpp
    delimited_text.cpp
    isoxml_writer.cpp
    landxml.cpp
    landxml_geometry.cpp
    landxml_writer.cpp
    mavlink_writer.cpp
    number_parser.cpp
    pnezd_writer.cpp
    point_file.cpp
    quantity_parser.cpp
    table_reader.cpp
    text_table.cpp
  PUBLIC FILE_SET HEADERS FILES
    cancellation_check.h
    column_alignment.h
    column_mapping.h
    control_characters.h
    deed_file.h
    delimited_text.h
    isoxml_writer.h
    landxml.h
    landxml_geometry.h
    landxml_writer.h
    mavlink_writer.h
    number_parser.h
    pnezd_writer.h
    point_file.h
    quantity_parser.h
    table_reader.h
    text_table.h
)
