import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import seqmine as sm
from seqmine.compute.blocks import run_blocks, slices, thread_limit
from seqmine.compute.progress import Task


class Recorder(sm.Watcher):
    def __init__(self):
        self.shares, self.finished = [], []

    def advance(self, task, done):
        self.shares.append(done)

    def finish(self, task):
        self.finished.append(task)


@pytest.fixture(params=[1, 4])
def threads(request):
    token = thread_limit.set(request.param)
    yield request.param
    thread_limit.reset(token)


def test_blocks_run_together_and_come_back_in_order(threads):
    meeting = threading.Barrier(threads, timeout=30)

    def work(block):
        meeting.wait()
        return block * 2

    assert run_blocks(work, range(40), "Doubling") == list(range(0, 80, 2))


def test_the_first_failing_block_is_reported(threads):
    def work(block):
        if block >= 7:
            raise ValueError(block)

    with pytest.raises(ValueError, match=r"^7$"):
        run_blocks(work, range(100), "Failing")


def test_an_interrupt_starts_no_more_blocks(threads):
    started, interrupted = [], threading.Event()

    def work(block):
        started.append(block)
        if threading.current_thread() is threading.main_thread():
            interrupted.set()
            raise KeyboardInterrupt
        interrupted.wait(30)
        threading.Event().wait(0.01)

    with pytest.raises(KeyboardInterrupt):
        run_blocks(work, range(10_000), "Stopping")
    assert len(started) < 1000


def test_inner_tasks_fill_the_step_of_the_outer_one():
    recorder, token = Recorder(), thread_limit.set(1)
    with sm.watch(recorder), Task("Outer", 4) as task:
        for size in (1, 3):
            task.step(size)
            run_blocks(str, range(2), "Inner")
    thread_limit.reset(token)
    assert recorder.shares == [0, 0, 0.125, 0.25, 0.25, 0.25, 0.625, 1]
    assert recorder.finished == ["Outer"]


@pytest.mark.parametrize(
    "call",
    [
        lambda x: sm.search(x, like=range(200), threads=1),
        lambda x: sm.find(x, x[0, :20], threads=1),
        lambda x: sm.pairs(x, threads=1),
        lambda x: sm.distances(x, threads=1),
        lambda x: sm.Index(x, window=20, threads=1),
    ],
)
def test_verbs_report_rising_progress_and_can_be_cancelled(call):
    x, recorder = np.random.default_rng(0).standard_normal((2000, 100)), Recorder()
    with sm.watch(recorder):
        call(x)
    assert recorder.shares == sorted(recorder.shares)
    assert len(set(recorder.shares)) > 3
    assert recorder.shares[-1] == 1

    class Impatient(sm.Watcher):
        def advance(self, task, done):
            if done > 0.2:
                raise TimeoutError

    with sm.watch(Impatient()), pytest.raises(TimeoutError):
        call(x)


def nearest_rows(like):
    return sm.search(np.arange(400_000.0).reshape(-1, 4), like=like, k=2, threads=3).table["row"].to_list()


def test_calls_from_several_threads():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(nearest_rows, range(1, 17))) == [[like - 1, like + 1] for like in range(1, 17)]


def doubled():
    assert run_blocks(lambda block: 2 * block, range(9), "Doubling") == list(range(0, 18, 2))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_blocks_run_in_a_forked_child():
    doubled()
    child = multiprocessing.get_context("fork").Process(target=doubled)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_slices():
    assert slices(2, 9, 3) == [slice(2, 5), slice(5, 8), slice(8, 9)]
