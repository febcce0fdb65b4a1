import threading

from regapp.caching import cached_property


class Slow:
    def __init__(self, has_begun, may_end):
        self.has_begun, self.may_end = has_begun, may_end

    @cached_property
    def was_released(self):
        self.has_begun.set()
        return self.may_end.wait(10)


def test_a_thread_that_gives_way_inside_a_cached_property_blocks_no_other():
    has_begun, is_done, at_once = threading.Event(), threading.Event(), threading.Event()
    at_once.set()
    paused = Slow(has_begun, is_done)
    background = threading.Thread(target=lambda: paused.was_released)
    background.start()
    has_begun.wait()
    assert Slow(at_once, at_once).was_released
    is_done.set()
    background.join()
    assert paused.was_released
