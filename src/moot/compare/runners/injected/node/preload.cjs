// Loaded into every Node process. It hooks a runner only if no other is at work above it.
const owner = process.env.MOOT_TEST_RUNNER;
const script = process.argv[1] || "";

if (!require("worker_threads").isMainThread) {
  // A worker belongs to a runner that is hooked already.
} else if (!owner) {
  if (/[\\/]vitest(\.m?js)?$/.test(script)) require("./vitest.cjs").install();
  else if (/[\\/]_?mocha(\.js)?$/.test(script)) require("./mocha.cjs").install();
  else {
    require("./jest.cjs").install();
    require("./node-test.cjs").install(false);
  }
} else if (process.env.NODE_TEST_CONTEXT && process.env.MOOT_NODE_TEST === String(process.ppid)) {
  require("./node-test.cjs").install(true);
}
