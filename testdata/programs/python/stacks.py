"""Calls MPI from all kinds of places, and prints each call's stack as Python itself sees it."""
import asyncio
import ctypes
import sys
import threading

extension = ctypes.CDLL(sys.argv[1])
Callback = ctypes.CFUNCTYPE(None)
barrier = extension.barrier


def show():
    frames, frame = [], sys._getframe(1)
    while frame:
        code = frame.f_code
        frames.append(f"{getattr(code, 'co_qualname', code.co_name)}@{code.co_filename}:{frame.f_lineno}")
        frame = frame.f_back
    sys.stdout.buffer.write(" ".join(frames).encode() + b"\n")


def call():
    show(); barrier()


class Solver:
    def __init__(self):
        call()

    def step(self):
        for _ in range(3):
            call()
            call()

    @property
    def size(self):
        return [call() for _ in range(2)]

    def __matmul__(self, other):
        extension.call_back(Callback(call))


def generator():
    for _ in range(2):
        yield call()


def delegate():
    yield from generator()


async def task():
    await asyncio.sleep(0)
    call()


async def tasks():
    await asyncio.gather(task(), task())


def recurse(depth):
    return recurse(depth - 1) if depth else call()


def größe():
    def 計算():
        def 𠀀():
            call()
        𠀀()
    計算()


def called_back():
    extension.call_back(Callback(call))


def reuse_addresses():
    """Each code object and name is freed just before the next is made."""
    for i in range(10, 40):
        for name, blank, file in (f"made{i}", 0, "same.py"), ("made", i % 7, "same.py"), ("made", 0, f"é{i}.py"):
            scope = {"call": call}
            exec(compile(f"def {name}():\n" + "\n" * blank + f"  call()\n{name}()", file, "exec"), scope)
            scope.clear()


def long_jumps():
    """Line tables have special forms for long steps, and for steps back."""
    body = "for _ in range(2):\n  call()\n" + "\n" * 700 + "  max(0,\n" + "1 + len(''),\n" * 200 + "call() or 0, key=lambda n: n or call() or 0)\n"
    exec(compile(body, "long.py", "exec"))


extension.start()
sys.setrecursionlimit(10000)
for _ in range(40):  # often enough for the interpreter to specialise
    Solver().step()
Solver().size
Solver() @ 1
for first, second in zip(delegate(), generator()):
    pass
asyncio.run(tasks())
for depth in 5, 6, 900, 900, 901, 1500, 1500:
    recurse(depth)
größe()
extension.call_back(Callback(called_back))
reuse_addresses()
long_jumps()
for _ in range(3):
    thread = threading.Thread(target=called_back)
    thread.start()
    thread.join()
    extension.call_in_thread(Callback(lambda: [Solver(), Solver()] and None))
extension.finish()
