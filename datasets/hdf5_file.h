// What reading and writing HDF5 share. Messages from here leave it to the caller to name the file.
#pragma once

#include "datasets/hdf5.h"

#include <hdf5.h>

// The name of each FilePart's array.
extern const char *const hdf5_arrays[];

// Opens a file, or empties it for writing. Closing it closes every object in it.
MUST_CHECK Status hdf5_open(const char *path, bool for_writing, hid_t *file, Error *error);

// Opens a file for reading, unless its kind of data is one that no index here can search.
MUST_CHECK Status hdf5_open_dense(const char *path, hid_t *file, Contents *contents, Error *error);

// Opens an array. If it is not there, the message lists what is.
MUST_CHECK Status hdf5_open_array(hid_t file, const char *name, hid_t *array, Error *error);

// STATUS_BAD_INPUT with the library's own words, if it has just returned a negative `result`.
MUST_CHECK Status hdf5_check(int64_t result, Error *error);

// Closes anything, and ignores what failed to open.
void hdf5_close(hid_t object);
