"""Stand-in recognisers that misbehave on wide pages."""

import os
import time

from etv_beam import Reading

WIDE = 600


class Echo:
    def read(self, crops):
        if crops[0].page.shape[1] > WIDE:
            self.misbehave()
        return [[Reading("word", 1.0)] for _ in crops]

    def misbehave(self):
        pass


class Raising(Echo):
    def misbehave(self):
        raise RuntimeError("the engine gave up")


class Crashing(Echo):
    def misbehave(self):
        os._exit(139)


class Hanging(Echo):
    def misbehave(self):
        time.sleep(600)
