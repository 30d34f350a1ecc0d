wayfield_add_module(core overlay)

target_link_libraries(core_overlay
  PUBLIC
    core_base
    core_geometry
  PRIVATE
    Boost::headers
    GEOS::c_api
)

target_sources(core_overlay
  PRIVATE
    constructive.cpp
    enclosures.cpp
    fill_rule.cpp
    free_space.cpp
    geometry_index.cpp
    geos.cpp
    geos.h
    inset.cpp
    linework.cpp
    overlay.cpp
    polygon_builder.cpp
    polygon_clip.cpp
    polygon_groups.cpp
    rectangle_clip.cpp
    ring_contacts.cpp
  PUBLIC FILE_SET HEADERS FILES
    constructive.h
    enclosures.h
    fill_rule.h
    free_space.h
    geometry_index.h
    inset.h
    linework.h
    overlay.h
    polygon_builder.h
    polygon_clip.h
    polygon_groups.h
    rectangle_clip.h
    ring_contacts.h
)
