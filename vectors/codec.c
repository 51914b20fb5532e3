#include "vectors/codec.h"

static const Param entries[] = {
    {PARAM(StoreParams, codes, PARAM_CHOICE, STAGE_BUILD),
     .choices = (const char *const[]){"none", "fp16", NULL},
     .help = "What the index keeps and searches: the vectors as they are, or rounded to fp16"},
};

const ParamTable store_params = PARAM_TABLE(StoreParams, entries);
