// A stand-in for libcuda.so.1, whose modules are libraries that nvcc.py built.
//
// It is stricter than a GPU where it can be: new memory holds NaNs, copies must lie within an allocation, every call
// needs a current context, the host's side of a copy must be pinned, and a stream does nothing until it is waited for.
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

enum Result {
    SUCCESS, INVALID_VALUE, OUT_OF_MEMORY, NO_DEVICE = 100, INVALID_CONTEXT = 201, NOT_READY = 600, LAUNCH_FAILED = 719
};

using Stream = std::vector<std::function<bool()>>;
using Kernel = bool (*)(unsigned, unsigned, unsigned, const char*, size_t);
using Allocations = std::map<char*, size_t>;

// Tests read and set these.
extern "C" {
long held = 0;  // allocations, streams and current contexts
long launches = 0, waits = 0, queries = 0, uploaded_bytes = 0;
long largest_allocation = 1L << 40, launches_fail = 0;
}

static std::mutex one_at_a_time;
static thread_local int contexts_pushed = 0;
static Allocations device_memory, pinned_memory;
static std::set<Stream*> streams;

#define LOCKED std::lock_guard<std::mutex> lock(one_at_a_time)
#define IN_CONTEXT \
    LOCKED;        \
    if (!contexts_pushed) return INVALID_CONTEXT

template <class Value>
static Result give(Value* out, Value value) {
    *out = value;
    return SUCCESS;
}

static bool holds(const Allocations& allocations, char* address, size_t size) {
    auto found = allocations.upper_bound(address);
    return found != allocations.begin() && (--found, address + size <= found->first + found->second);
}

static Result drain(Stream* stream) {
    bool sound = true;
    for (auto& work : *stream) sound = sound && work();
    stream->clear();
    return sound ? SUCCESS : LAUNCH_FAILED;
}

static Result enqueue(Stream* stream, bool valid, std::function<bool()> work) {
    if (!valid || !streams.count(stream)) return INVALID_VALUE;
    stream->push_back(work);
    return SUCCESS;
}

static Result allocate(Allocations& allocations, char** out, size_t size) {
    IN_CONTEXT;
    if (!size) return INVALID_VALUE;
    if (long(size) > largest_allocation) return OUT_OF_MEMORY;
    if (posix_memalign(reinterpret_cast<void**>(out), 256, size)) return OUT_OF_MEMORY;
    memset(*out, 0xff, size);
    allocations[*out] = size;
    held++;
    return SUCCESS;
}

// Like the real one, this waits for all the work that may be using the memory.
static Result release(Allocations& allocations, char* address) {
    IN_CONTEXT;
    if (!allocations.erase(address)) return INVALID_VALUE;
    for (Stream* stream : streams) {
        if (drain(stream)) stream->push_back([] { return false; });
    }
    free(address);
    held--;
    return SUCCESS;
}

extern "C" {

Result cuInit(unsigned) {
    const std::string fault = getenv("DRIVER_FAULT") ? getenv("DRIVER_FAULT") : "";
    if (fault == "crash") abort();
    if (fault == "hang") pause();
    return fault == "no device" ? NO_DEVICE : SUCCESS;
}

Result cuGetErrorString(Result result, const char** out) {
    return give(out, result == NO_DEVICE ? "no CUDA-capable device is detected" : "refused by the stand-in driver");
}

Result cuDeviceGet(int* out, int ordinal) { return give(out, ordinal); }
Result cuDeviceGetName(char* out, int, int) { return strcpy(out, "Emulated GPU"), SUCCESS; }
Result cuDeviceComputeCapability(int* major, int* minor, int) { return *major = 9, give(minor, 0); }
// Few multiprocessors, so that blocks have to loop over their work.
Result cuDeviceGetAttribute(int* out, int attribute, int) { return attribute == 16 ? give(out, 3) : INVALID_VALUE; }

Result cuDevicePrimaryCtxRetain(void** out, int) { return give<void*>(out, &streams); }
Result cuDevicePrimaryCtxRelease_v2(int) { return SUCCESS; }

Result cuCtxPushCurrent_v2(void*) {
    LOCKED;
    return contexts_pushed++, held++, SUCCESS;
}

Result cuCtxPopCurrent_v2(void** out) {
    IN_CONTEXT;
    return contexts_pushed--, held--, give<void*>(out, &streams);
}

Result cuModuleLoadDataEx(void** out, const char* path, unsigned, void*, void*) {
    IN_CONTEXT;
    return (*out = dlopen(path, RTLD_NOW)) ? SUCCESS : INVALID_VALUE;
}

Result cuModuleUnload(void*) {
    IN_CONTEXT;
    return SUCCESS;
}

Result cuModuleGetFunction(void** out, void* module, const char* name) {
    IN_CONTEXT;
    return (*out = dlsym(module, (std::string("launch_") + name).c_str())) ? SUCCESS : INVALID_VALUE;
}

// With no padding, so that a sanitizer sees the first byte of an overrun.
Result cuMemAllocPitch_v2(char** out, size_t* pitch, size_t width, size_t height, unsigned element) {
    if (width >= 1UL << 31 || (element != 4 && element != 8 && element != 16)) return INVALID_VALUE;
    return *pitch = width, allocate(device_memory, out, width * height);
}

Result cuMemAlloc_v2(char** out, size_t size) { return allocate(device_memory, out, size); }
Result cuMemFree_v2(char* address) { return release(device_memory, address); }
Result cuMemHostAlloc(char** out, size_t size, unsigned) { return allocate(pinned_memory, out, size); }
Result cuMemFreeHost(char* address) { return release(pinned_memory, address); }

Result cuStreamCreate(Stream** out, unsigned) {
    IN_CONTEXT;
    return held++, give(out, *streams.insert(new Stream).first);
}

Result cuStreamDestroy_v2(Stream* stream) {
    IN_CONTEXT;
    if (!streams.erase(stream)) return INVALID_VALUE;
    delete stream;
    return held--, SUCCESS;
}

Result cuStreamSynchronize(Stream* stream) {
    IN_CONTEXT;
    return waits++, drain(stream);
}

Result cuStreamQuery(Stream* stream) {
    IN_CONTEXT;
    return queries++, stream->empty() ? SUCCESS : NOT_READY;
}

Result cuMemsetD32Async(char* address, unsigned word, size_t words, Stream* stream) {
    IN_CONTEXT;
    return enqueue(stream, holds(device_memory, address, 4 * words),
                   [=] { return std::fill_n(reinterpret_cast<unsigned*>(address), words, word), true; });
}

Result cuMemcpyHtoDAsync_v2(char* address, char* host, size_t size, Stream* stream) {
    IN_CONTEXT;
    uploaded_bytes += size;
    return enqueue(stream, holds(device_memory, address, size) && holds(pinned_memory, host, size),
                   [=] { return memcpy(address, host, size), true; });
}

Result cuMemcpyDtoHAsync_v2(char* host, char* address, size_t size, Stream* stream) {
    IN_CONTEXT;
    return enqueue(stream, holds(device_memory, address, size) && holds(pinned_memory, host, size),
                   [=] { return memcpy(host, address, size), true; });
}

Result cuFuncSetBlockShape(Kernel, int, int, int) { return SUCCESS; }

// `extra` is {BUFFER_POINTER, the arguments, BUFFER_SIZE, a pointer to their size, END}.
Result cuLaunchKernel(Kernel kernel, unsigned x, unsigned y, unsigned z, unsigned threads, unsigned, unsigned, unsigned,
                      Stream* stream, void**, void** extra) {
    IN_CONTEXT;
    launches++;
    const std::string packed(static_cast<char*>(extra[1]), *static_cast<size_t*>(extra[3]));
    return enqueue(stream, x && y && y < 65536 && z == 1 && packed.size() <= 4096,
                   [=] { return !launches_fail && kernel(x, y, threads, packed.data(), packed.size()); });
}
}
