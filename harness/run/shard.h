// One of the parts into which a grid is split, to be run on several machines.
#pragma once

#include "harness/config/grid.h"
#include "harness/run/folder_choice.h"

// In a shard's folder: {"index", "count", "split", "cells": [{"key", "place", "dataset"}, ...]}.
// "split" is a hash of the whole grid's keys and their shards. A cell's place and its dataset are
// numbers in the whole grid.
#define SHARD_FILE "shard.json"

enum { MOST_SHARDS = 10000 };

typedef struct {
    size_t index, count; // a count of 0 stands for the whole grid
    FolderChoice folder; // where it runs, and may be resumed
} Shard;
#define WHOLE_GRID ((Shard){0})

// Reads "I/N".
MUST_CHECK Status shard_parse(const char *text, Shard *shard, Error *error);

// A new string: what the shard's default folder is named after.
char *shard_name(const char *config_name, size_t index, size_t count);

// Drops the cells of the other shards, and returns what SHARD_FILE is to hold. The split follows
// from the config and the datasets' shapes alone, so every machine finds the same one. A resumed
// shard keeps the cells that it has saved, since another version may have split the grid otherwise.
cJSON *shard_select(Shard shard, Grid *grid);

// What a folder's SHARD_FILE holds, or NULL if it has none.
MUST_CHECK Status shard_read(const char *folder, cJSON **description, Error *error);
