import subprocess
import sys
import unittest


class Retry(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        printed = subprocess.run([sys.executable, "-m", "checks.retry"], capture_output=True)
        cls.charges = dict(line.split(": ") for line in printed.stdout.decode().splitlines())

    def test_same_worker(self):
        self.assertEqual(self.charges["retried on the same worker"], "charged once")

    def test_another_worker(self):
        self.assertEqual(self.charges["retried on each of 4 workers in turn"], "charged once")

    def test_all_at_once(self):
        self.assertEqual(self.charges["sent to 4 workers at once"], "charged once")
