// How a store keeps its vectors.
#pragma once

#include "base/params.h"

typedef enum { CODES_NONE, CODES_FP16 } Codes;

// Every index has these parameters, and none reads them.
typedef struct {
    Codes codes;
} StoreParams;

extern const ParamTable store_params;
