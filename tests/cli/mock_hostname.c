// Preloaded into Slurm's programs by test_slurm.py, so that they call this host "localhost" and
// listen on loopback, whatever its real name is.
#include <stddef.h>
#include <stdio.h>

int gethostname(char *name, size_t size) {
    snprintf(name, size, "localhost");
    return 0;
}
