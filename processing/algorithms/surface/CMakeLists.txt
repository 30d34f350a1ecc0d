target_sources(processing_algorithms
  PRIVATE
    cutfill.cpp
    elevation_reader.cpp
    mesh.cpp
    mesh_outputs.cpp
  PUBLIC FILE_SET HEADERS FILES
    elevation_reader.h
    mesh_outputs.h
)
