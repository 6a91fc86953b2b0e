/* Succeeds if the named device can be opened, and says why if not. */
#include <stdio.h>
#include <tiller/tiller.h>

int main(int count, char **arguments) {
    if (count == 2 && tl_close(tl_open(arguments[1])) == TL_OK)
        return 0;
    puts(tl_error());
    return 1;
}
