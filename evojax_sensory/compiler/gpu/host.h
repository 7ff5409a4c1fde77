// What a kernel needs in order to run on a CPU. `_cuda.py` defines the same names for a card.
#include <math.h>
#include <string.h>
#include <ucontext.h>
#include "xla/ffi/api/c_api.h"

#define INLINE static inline
#define NOT_UNROLLED
#define MAY_CHANGE(pointer)
#define READ_ONLY(pointer, place) pointer[place]
#define ones __builtin_popcountll
struct Quad { float x, y, z, w; };

static thread_local void *arrays[sizeof SIZES / sizeof *SIZES];
static void run_one(unsigned thread);

// On a card, a read or a write past an array's end would go unnoticed, or end the process.
static thread_local long long faults;
template <class T> struct Checked {
  T *data;
  long long size, start;
  Checked(void *data, long long bytes, long long start = 0) : data((T *)data), size(bytes / sizeof(T)), start(start) {}
  Checked operator+(long long places) const { return Checked((void *)data, size * sizeof(T), start + places); }
  T &operator[](long long place) const {
    bool inside = start + place >= 0 && start + place < size;
    faults += !inside;
    return data[inside ? start + place : 0];
  }
};
template <class T> using Input = Checked<const T>;
template <class T> using Output = Checked<T>;

// The threads of a warp take turns, each running up to its next exchange.
struct Warp {
  ucontext_t scheduler, lanes[32];
  unsigned long long offered[32];
  int lane, finished;
  char stacks[32][1 << 18];
};
static thread_local Warp *warp;
template <class T> T exchanged(T value, int distance) {
  int lane = warp->lane;
  memcpy(&warp->offered[lane], &value, sizeof value);
  swapcontext(&warp->lanes[lane], &warp->scheduler);
  memcpy(&value, &warp->offered[lane ^ distance], sizeof value);
  swapcontext(&warp->lanes[lane], &warp->scheduler);
  return value;
}
static void run_lane(unsigned thread) {
  run_one(thread);
  warp->finished++;
}
static void run_warp(unsigned first) {
  warp = new Warp;
  for (int lane = 0; lane < 32; lane++) {
    getcontext(&warp->lanes[lane]);
    warp->lanes[lane].uc_stack = {warp->stacks[lane], 0, sizeof warp->stacks[lane]};
    warp->lanes[lane].uc_link = &warp->scheduler;
    makecontext(&warp->lanes[lane], (void (*)())run_lane, 1, first + lane);
  }
  for (warp->finished = 0; !warp->finished;)
    for (warp->lane = 0; warp->lane < 32; warp->lane++) swapcontext(&warp->scheduler, &warp->lanes[warp->lane]);
  faults += warp->finished != 32;  // on a card, the others would wait for ever
  delete warp;
}

// CUDA has these two built in.
INLINE int leading_zeros(unsigned long long bits) { return bits ? __builtin_clzll(bits) : 64; }
INLINE double erfinv(double y) {
  if (y == 0 || !(fabs(y) < 1)) return y == 0 ? y : fabs(y) == 1 ? y * INFINITY : NAN;
  double x = sqrt(-log1p(-y * y));  // an upper bound, from which Newton's method on log erfc comes down
  for (int turn = 0; turn < 6; turn++) {
    double log_tail = x < 1 ? log1p(-erf(x)) : log(erfc(x));
    x += (log_tail - log1p(-fabs(y))) * exp(log_tail + x * x) * sqrt(M_PI) / 2;
  }
  return copysign(x, y);
}

// XLA calls this once to ask for the version of its interface, and then for every launch.
extern "C" XLA_FFI_Error *handler(XLA_FFI_CallFrame *call) {
  if (call->extension_start && call->extension_start->type == XLA_FFI_Extension_Metadata) {
    XLA_FFI_Metadata *metadata = ((XLA_FFI_Metadata_Extension *)call->extension_start)->metadata;
    metadata->api_version = {XLA_FFI_Api_Version_STRUCT_SIZE, nullptr, XLA_FFI_API_MAJOR, XLA_FFI_API_MINOR};
    metadata->traits = 0;
    return nullptr;
  }
  int inputs = call->args.size;
  for (int input = 0; input < inputs; input++) arrays[input] = ((XLA_FFI_Buffer *)call->args.args[input])->data;
  for (int output = 0; output < call->rets.size; output++) {
    arrays[inputs + output] = ((XLA_FFI_Buffer *)call->rets.rets[output])->data;
    memset(arrays[inputs + output], 0x7F, SIZES[inputs + output]);  // so that what no thread writes stands out
  }
  faults = 0;
  for (unsigned thread = 0; thread < THREADS; thread += IN_WARPS ? 32 : 1) IN_WARPS ? run_warp(thread) : run_one(thread);
  if (!faults) return nullptr;
  XLA_FFI_Error_Create_Args error = {XLA_FFI_Error_Create_Args_STRUCT_SIZE, nullptr,
                                     "A kernel went outside its arrays, or the threads of a warp fell out of step.",
                                     XLA_FFI_Error_Code_OUT_OF_RANGE};
  return call->api->XLA_FFI_Error_Create(&error);
}
