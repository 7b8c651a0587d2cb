# This goes at the end of each module of Lib/test. It runs the module's tests, and marks each one.
def _report_tests():
    import sys
    import unittest

    outside = ("socket.connect", "socket.bind", "socket.send", "socket.get", "os.kill", "os.fork")
    outside += ("os.exec", "os.system", "os.posix_spawn", "os.spawn", "subprocess.", "_posixsub")

    def stay_inside(event, _):
        if event.startswith(outside):
            raise unittest.SkipTest("It uses the network or another process.")

    class Result(unittest.TestResult):
        def startTest(self, test):
            self.errors, self.failures, self.outcome = [], [], "other"
            print("\n@@ start", test.id(), file=sys.__stdout__, flush=True)

        def addSuccess(self, test):
            self.outcome = "passed"

        def addSkip(self, test, reason):
            print("Skipped:", reason, file=sys.__stdout__)

        def stopTest(self, test):
            for _, text in self.errors + self.failures:
                print(ascii(text)[1:-1].replace("\\n", "\n"), file=sys.__stdout__)
            print("\n@@ end", self.outcome, file=sys.__stdout__, flush=True)

    sys.addaudithook(stay_inside)
    unittest.defaultTestLoader.loadTestsFromModule(sys.modules["__main__"]).run(Result())


_report_tests()
