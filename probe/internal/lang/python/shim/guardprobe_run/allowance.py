"""Stops a test that takes far more processor time than it does on clean code."""

import signal

SPARE_TIME = 0.05  # Seconds of processor time for explaining a failure, which a clean run never does.


class Runaway(BaseException):
    """The allowance is used up."""


class Allowance:
    """Microseconds of processor time for each test. Zero is no limit."""

    def __init__(self, work: int) -> None:
        self.work, self.spent = work, False

    def start(self) -> None:
        self.spent = False
        if self.work:
            signal.signal(signal.SIGVTALRM, self.interrupt)
            signal.setitimer(signal.ITIMER_VIRTUAL, self.work / 1e6 + SPARE_TIME, SPARE_TIME)

    def stop(self) -> None:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def interrupt(self, *_: object) -> None:
        self.spent = True
        raise Runaway
