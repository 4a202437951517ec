// Enough of CUDA C to run the kernels' own source on a CPU. Each thread of a block is a fiber, and blocks run in turn.
//
// A thread runs undisturbed from one barrier to the next, in rising order in some blocks and falling in others, so
// a missing barrier gives wrong numbers. SKIP_BARRIER=file:line in the environment plants such a fault.
#include <math.h>
#include <ucontext.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <string>
#include <tuple>
#include <utility>

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(threads)
#define __shared__ static
#define __syncthreads() emulator::barrier(__FILE__, __LINE__)

using std::max, std::min;

struct alignas(16) float4 {
    float x, y, z, w;
};
static struct {
    unsigned x, y;
} threadIdx, blockIdx, gridDim;

namespace emulator {

constexpr int LANES = 32, STACK_BYTES = 64 * 1024 + 320;  // no power of two, or all stacks would share cache sets
constexpr int FINISHED = 0, SHUFFLING = -1;                // otherwise, a thread waits at the barrier on that line

struct Fiber {
    void* place[5];
    int waiting;
    float offered;
};

static Fiber fibers[THREADS], scheduler;
static std::function<void()> kernel;
static const std::string skipped = getenv("SKIP_BARRIER") ? getenv("SKIP_BARRIER") : ":0";
static const int skipped_line = atoi(skipped.c_str() + skipped.find(':') + 1);

// swapcontext makes a system call, which would take most of the time.
#define SWITCHES_STACKS __attribute__((noipa, no_sanitize("address")))
SWITCHES_STACKS static void jump(Fiber& to) { __builtin_longjmp(to.place, 1); }
SWITCHES_STACKS static void hand_over(Fiber& from, Fiber& to) {
    if (!__builtin_setjmp(from.place)) jump(to);
}

static void wait_at(int place) {
    fibers[threadIdx.x].waiting = place;
    hand_over(fibers[threadIdx.x], scheduler);
}

static void barrier(const char* file, int line) {
    if (line != skipped_line || strrchr(file, '/') + 1 + (":" + std::to_string(line)) != skipped) wait_at(line);
}

static void live() {
    for (;;) {
        wait_at(FINISHED);
        kernel();
    }
}

SWITCHES_STACKS static void start(unsigned thread) {
    alignas(16) static char stacks[THREADS][STACK_BYTES];
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = {stacks[thread], 0, STACK_BYTES};
    makecontext(&context, live, 0);
    threadIdx.x = thread;
    if (!__builtin_setjmp(scheduler.place)) setcontext(&context);
}

static int common_place(int first, int count) {
    for (int thread = first; thread < first + count; thread++) {
        if (fibers[thread].waiting != fibers[first].waiting) {
            fprintf(stderr, "threads %d and %d wait at different barriers\n", first, thread);
            abort();
        }
    }
    return fibers[first].waiting;
}

static void run_block(bool falling) {
    const int mirror = falling ? THREADS - 1 : 0;
    do {
        for (int first = 0; first < THREADS; first += LANES) {
            do {
                for (int thread = first; thread < first + LANES; thread++) {
                    threadIdx.x = thread ^ mirror;
                    hand_over(scheduler, fibers[threadIdx.x]);
                }
            } while (common_place((first ^ mirror) / LANES * LANES, LANES) == SHUFFLING);
        }
    } while (common_place(0, THREADS) != FINISHED);
}

// Returns false unless the block and the packed arguments are of the size that the kernel expects.
template <class... Arguments>
static bool launch(void (*function)(Arguments...), unsigned x, unsigned y, unsigned threads, const char* packed,
                   size_t size) {
    static_assert(((alignof(Arguments) == 8) && ...), "arguments are packed with no gaps");
    if (threads != THREADS || size != (sizeof(Arguments) + ...)) return false;
    std::tuple<Arguments...> arguments;
    std::apply([&](auto&... each) { ((memcpy(&each, packed, sizeof each), packed += sizeof each), ...); }, arguments);
    if (!kernel) {
        for (unsigned thread = 0; thread < THREADS; thread++) start(thread);
    }
    kernel = [&] { std::apply(function, arguments); };
    gridDim = {x, y};
    static unsigned launches = 0;
    launches++;
    for (blockIdx.y = 0; blockIdx.y < y; blockIdx.y++) {
        for (blockIdx.x = 0; blockIdx.x < x; blockIdx.x++) run_block((launches + blockIdx.x + blockIdx.y) % 2);
    }
    return true;
}

}  // namespace emulator

#define EXPORT(name)                                                                                        \
    extern "C" bool launch_##name(unsigned x, unsigned y, unsigned threads, const char* packed, size_t size) { \
        return emulator::launch(name, x, y, threads, packed, size);                                         \
    }

static float __shfl_xor_sync(unsigned, float value, int distance) {
    emulator::fibers[threadIdx.x].offered = value;
    emulator::wait_at(emulator::SHUFFLING);
    value = emulator::fibers[threadIdx.x ^ distance].offered;
    emulator::wait_at(emulator::SHUFFLING);
    return value;
}

static float4 __ldg(const float4* address) { return *address; }
static int atomicExch(int* address, int value) { return std::exchange(*address, value); }

template <class Number>
static Number atomicAdd(Number* address, Number value) {
    return std::exchange(*address, *address + value);
}
