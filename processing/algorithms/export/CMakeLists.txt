target_sources(processing_algorithms
  PRIVATE
    export.cpp
    export_source.cpp
    mission.cpp
    survey_formats.cpp
    task_data.cpp
  PUBLIC FILE_SET HEADERS FILES
    export_source.h
    formats.h
    parameters.h
)
