// Every kernel, compiled as one module. compiler.py defines THREADS, LINE and the other constants shared with Python.
#include "arrange.cu"
#include "learn.cu"
#include "update.cu"
#include "walk.cu"
