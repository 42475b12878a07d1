// Stands in for the OpenCL library. It passes PoCL off as a GPU, and has the fault that DRIVER_FAULT names:
//
//   empty     the platform has no devices
//   crash     opening the device aborts the process
//   wrong     no kernel runs, and none reports an error
//   fail, memory, hang   the same as a good device, until the file that DRIVER_TRIGGER names exists
//
// Every function that isn't defined here comes from libreal.so, which is the system's library.

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEVICE_NOT_FOUND = -1, ALLOCATION_FAILURE = -4, OUT_OF_RESOURCES = -5 };
enum { TYPE_GPU = 4, DEVICE_TYPE = 0x1000, QUEUE_CONTEXT = 0x1090 };

#define REAL(name) ((__typeof__(name) *)dlsym(dlopen("libreal.so", RTLD_NOW), #name))

int clFinish(void *queue);
int clGetCommandQueueInfo(void *queue, unsigned name, size_t size, void *value, size_t *written);
void *clCreateUserEvent(void *context, int *status);

static int has(const char *fault) { return strcmp(getenv("DRIVER_FAULT"), fault) == 0; }

static int has_come_to(const char *fault) { return has(fault) && access(getenv("DRIVER_TRIGGER"), F_OK) == 0; }

int clGetDeviceIDs(void *platform, uint64_t type, unsigned room, void *ids, unsigned *count) {
    return has("empty") ? DEVICE_NOT_FOUND : REAL(clGetDeviceIDs)(platform, type, room, ids, count);
}

int clGetDeviceInfo(void *device, unsigned name, size_t size, void *value, size_t *written) {
    int status = REAL(clGetDeviceInfo)(device, name, size, value, written);
    if (name == DEVICE_TYPE && value) *(uint64_t *)value = TYPE_GPU;
    return status;
}

void *clCreateContext(void *properties, unsigned count, void *ids, void *notify, void *data, int *status) {
    if (has("crash")) abort();
    return REAL(clCreateContext)(properties, count, ids, notify, data, status);
}

// Unrolled as for a GPU, the kernels would take PoCL twice as long to build.
int clBuildProgram(void *program, unsigned count, void *ids, const char *options, void *notify, void *data) {
    char *own = strdup(options), *flag = strstr(own, "IS_CPU=0");
    if (flag) flag[7] = '1';
    int status = REAL(clBuildProgram)(program, count, ids, own, notify, data);
    free(own);
    return status;
}

// A driver may allocate a buffer only when it is first used.
int clEnqueueWriteBuffer(void *queue, void *buffer, unsigned blocks, size_t offset, size_t size, void *from,
                         unsigned wait_count, void *waits, void *event) {
    if (has_come_to("memory")) return ALLOCATION_FAILURE;
    return REAL(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, size, from, wait_count, waits, event);
}

int clEnqueueNDRangeKernel(void *queue, void *kernel, unsigned dimensions, void *offset, void *global, void *local,
                           unsigned wait_count, void *waits, void *event) {
    if (has("wrong")) return 0;
    if (has_come_to("fail")) return OUT_OF_RESOURCES;
    if (has_come_to("hang")) {
        void *context;
        REAL(clGetCommandQueueInfo)(queue, QUEUE_CONTEXT, sizeof context, &context, NULL);
        void *never = REAL(clCreateUserEvent)(context, NULL);
        return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, 1, &never, event);
    }
    int status = REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, wait_count, waits, event);
    // PoCL compiles a kernel when it first runs, which would pass for a GPU that hangs.
    REAL(clFinish)(queue);
    return status;
}
