"""The local runner's workers take their work from one queue."""

import threading
import time
from collections import Counter

import apache_beam as beam
import pytest

from etv_beam.transforms.stages.sharing import shared_out
from tests.running import run

TWO_WORKERS = ["--direct_running_mode=multi_threading", "--direct_num_workers=2"]
COUNT = 20
PATIENCE_SECONDS = 20

taken = []


def first_waits_for_the_rest(number):
    taken.append(number)
    limit = time.monotonic() + PATIENCE_SECONDS
    while taken[0] == number and len(taken) < COUNT and time.monotonic() < limit:
        time.sleep(0.01)
    time.sleep(0.05)  # for the other worker to bring its share
    return number, threading.get_ident()


def numbers(pipeline):
    return shared_out(pipeline | beam.Create(range(COUNT)) | beam.Reshuffle())


def test_a_worker_that_is_held_up_leaves_its_share_to_the_other():
    done = run(lambda p: numbers(p) | beam.Map(first_waits_for_the_rest), *TWO_WORKERS)
    assert sorted(number for number, _ in done) == list(range(COUNT))
    assert max(Counter(worker for _, worker in done).values()) > 0.75 * COUNT


def test_a_failure_is_not_lost_with_the_rest_of_the_queue():
    with pytest.raises(Exception, match="division by zero"):
        run(lambda p: numbers(p) | beam.Map(lambda number: 1 / (number - 7)), *TWO_WORKERS)
