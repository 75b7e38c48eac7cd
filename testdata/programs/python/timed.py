"""Prints the CPU time of its parts, each of which starts and ends at a sample."""
import ctypes
import sys
import threading
import time
import zlib

next_sample = ctypes.CDLL(sys.argv[1]).next_sample
next_sample.restype = ctypes.c_double


def burn(work):
    end = time.thread_time() + 0.1
    while time.thread_time() < end:
        work()


def with_lock():
    burn(lambda: sum(n * n for n in range(1000)))
    print(f"with_lock,{next_sample()}")


def without_lock():
    burn(lambda: zlib.compress(bytes(1 << 20)))
    print(f"without_lock,{next_sample()}")


def run(part):
    next_sample()
    part()


run(with_lock)
thread = threading.Thread(target=run, args=[without_lock])
thread.start()
thread.join()
