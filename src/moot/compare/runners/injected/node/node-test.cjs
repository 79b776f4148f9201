// node:test. One more --test-reporter would clash with the user's, so this listens to the stream
// that feeds every reporter. Each file's process reports its own tests, as they end.
const EventEmitter = require("events");
const path = require("path");

exports.install = (child) => {
  const { only } = child ? require("./log.cjs") : {};
  if (only && !only.includes(path.resolve(process.argv[1]))) process.exit(0);
  const { init } = EventEmitter;
  let found = false;
  EventEmitter.init = function (...options) {
    init.apply(this, options);
    if (found || this.constructor?.name !== "TestsStream") return;
    found = true;
    const log = require("./log.cjs").open("node:test");
    const { describe } = require("./log.cjs");
    this.on("test:plan", (plan) => plan.nesting === 0 && !plan.file && log.end());
    if (!child && process.execArgv.includes("--test") && !/isolation[= ]none/.test(process.execArgv.join(" "))) {
      process.env.MOOT_NODE_TEST = String(process.pid);
      watchFiles(this, log);
    } else watchTests(this, log, describe);
  };
};

function watchFiles(stream, log) {
  const printed = new Map();
  stream.on("test:stderr", ({ file, message }) => {
    file = path.resolve(file);
    printed.set(file, ((printed.get(file) || "") + message.trimEnd() + "\n").slice(-20000));
  });
  stream.on("test:fail", ({ name, details }) => {
    if (!("exitCode" in details.error) || details.error.failureType === "subtestsFailed") return;
    const text = printed.get(path.resolve(name)) || details.error.message;
    log.error(path.resolve(name), text.slice(Math.max(0, text.search(/^\w*Error\b/m))));
  });
}

function watchTests(stream, log, describe) {
  const entry = process.argv[1] && !process.execArgv.includes("--test") && path.resolve(process.argv[1]);
  const titles = [];
  const ended = [];
  const running = [];
  stream.on("test:dequeue", (test) => running.splice(test.nesting, Infinity, test.name));
  stream.on("test:start", (test) => titles.splice(test.nesting, Infinity, test.name));
  const report = (passed) => (test) => {
    const { error, type } = test.details || {};
    const file = entry || test.file;
    const names = [...titles.slice(0, test.nesting), test.name];
    const message = describe(error?.cause ?? error);
    if (running[test.nesting] === test.name) running.length = test.nesting;
    if (type === "suite" && !test.skip) {
      if (!error || error.failureType === "subtestsFailed") return;
      if (error.failureType !== "hookFailed") return log.error(file, message);
      const inside = ended.filter((other) => names.every((name, depth) => other[depth] === name));
      return inside.forEach((other) => log.test("failed", file, other, message, true));
    }
    // Node 20 reports as skipped what a pattern left out.
    if (type === "suite" || /^test name does not match|^'only' option/.test(test.skip)) return;
    const skipped = [test.skip, test.todo, test.expectFailure].some((mark) => mark || mark === "");
    log.test(skipped ? "skipped" : passed ? "passed" : "failed", file, names, message);
    if (!skipped) ended.push(names);
  };
  stream.on("test:pass", report(true));
  stream.on("test:fail", report(false));
  stream.on("test:plan", (plan) => plan.nesting === 0 && log.end());
  process.on("exit", () => running.length && log.test("running", entry, running));
}
