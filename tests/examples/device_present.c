/* Runs a program with the device under test as its argument, or skips if that is missing. */
#include "support/fixture.h"
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
    require_device();
    if (argc == 2)
        execl(argv[1], argv[1], device_under_test(), (char *)NULL);
    perror("cannot run the example");
    return 1;
}
