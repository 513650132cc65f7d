// Decimal numbers, correctly rounded, whatever the locale.
#ifndef GZ_MESH_FORMATS_NUMBER_H
#define GZ_MESH_FORMATS_NUMBER_H

/// Reads the number that starts at `at`, and gives its end, or NULL if none starts there. Its
/// decimal mark may be a point or, between digits, a comma. One too large becomes infinity.
const char *gz_parse_number(const char *at, const char *end, double *number);

#endif
