// What the functions of cluster models share.
#pragma once

#include "clustering/model/file.h"
#include "clustering/model/params.h"
#include "library/call.h"

struct anngrid_model {
    ClusterModel model;
    ModelLock lock;
    anngrid_gap *gaps;
    anngrid_stats stats;
    const char *options[MOST_SAVED_PARAMS + 1]; // of the saved parameters
};

// A call's options, resolved on top of those that the model keeps.
typedef struct {
    ModelParams model;
    FitParams fit;
    DeviceParams device;
    HostParams host;
    int borrows;              // whether a first fit keeps no copy of the vectors
    SavedParams saved_params; // the options that the model is to keep
} ClusterSettings;

typedef struct {
    const char *const *options;
    const ParamTable *table; // of ModelParams
    const SavedParams *kept; // or NULL, in a first fit
    size_t clusters;         // in place of what the options say; or 0
    DataShape shape;
} ClusterRequest;

MUST_CHECK Status cluster_settings(const ClusterRequest *request, ClusterSettings *settings,
                                   Error *error);

// Keeps the settings, and brings the stats up to date.
void cluster_adopt(anngrid_model *handle, const ClusterSettings *settings);

// Opens the device for a call that takes no other options.
MUST_CHECK Status cluster_open_device(const char *const *options, Device *device, Error *error);
