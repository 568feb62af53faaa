# Findings and their rendering. The objects become part of the runtime library.
add_library(accord_report OBJECT finding.c place.c render.c text.c)
set_target_properties(accord_report PROPERTIES C_VISIBILITY_PRESET hidden)
