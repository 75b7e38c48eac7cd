"""Spends time where it runs no Python: asleep, and in OpenMP's threads. Prints how long each sleep took."""
import ctypes
import sys
import threading
import time

extension = ctypes.CDLL(sys.argv[1])


def nap(name):
    start = time.monotonic()
    time.sleep(0.3)
    print(f"{name},{time.monotonic() - start}")


def keep_sleeps_apart():
    """Two sleeps that are seen at neighbouring looks share the time between them."""
    end = time.thread_time() + 0.1
    while time.thread_time() < end:
        pass


def first_thread():
    nap("first_thread")


def other_thread():
    nap("other_thread")


def open_team():
    extension.in_team()


extension.start()
keep_sleeps_apart()
first_thread()
keep_sleeps_apart()
thread = threading.Thread(target=other_thread)
thread.start()
thread.join()
open_team()
extension.finish()
