#include "report.h"
#include <stdio.h>
#include <sys/param.h>

enum { MOST_DEVICES = 128 };

static json_object *describe(const tl_device_info *device) {
    json_object *object = json_object_new_object();
    put_text(object, "name", device->name);
    put_flag(object, "available", !device->missing[0]);
    if (device->missing[0]) {
        put_text(object, "missing", device->missing);
        return object;
    }
    put_text(object, "model", device->model);
    put_text(object, "arch", device->arch);
    put_text(object, "libraries", device->libraries);
    put_integer(object, "memory", (int64_t)device->memory);
    put_integer(object, "units", device->units);
    put_flag(object, "is_gpu", device->is_gpu);
    put_flag(object, "has_double", device->has_double);
    return object;
}

static void print_device(const tl_device_info *device) {
    if (device->missing[0]) {
        printf("%-10s not available: %s\n", device->name, device->missing);
        return;
    }
    printf("%-10s %s\n%11s%d %s, %.1f GiB%s%s%s\n%11s%s\n", device->name, device->model, "",
           device->units, device->is_gpu ? "compute units" : "cores",
           (double)device->memory / (1 << 30), device->arch[0] ? ", " : "", device->arch,
           device->has_double ? "" : ", no double precision", "", device->libraries);
}

static outcome run(const request *asked) {
    static tl_device_info devices[MOST_DEVICES];
    const int found = tl_devices(devices, MOST_DEVICES), count = MIN(found, MOST_DEVICES);
    if (!asked->json) {
        for (int i = 0; i < count; i++)
            print_device(&devices[i]);
        return DONE;
    }
    json_object *result = json_object_new_object(), *list = json_object_new_array();
    for (int i = 0; i < count; i++)
        json_object_array_add(list, describe(&devices[i]));
    json_object_object_add(result, "devices", list);
    print_json(result);
    return DONE;
}

const command devices_command = {
    .name = "devices",
    .arguments = "",
    .summary = "List the devices, and say why a back end is missing.",
    .example = "tiller devices --json",
    .run = run,
};
