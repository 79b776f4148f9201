// Writes the events of one run of a test runner.
const fs = require("fs");
const path = require("path");

const side = path.dirname(__dirname);
const run = JSON.parse(fs.readFileSync(path.join(side, "run.json"), "utf8"));
// Taken now, since a test may replace it.
const { writeSync } = fs;

// The files to which the run is narrowed, or null.
exports.only = run.only && [...new Set(Object.values(run.only))].map((file) => path.join(run.root, file));

exports.describe = (error) => {
  if (!error || !error.message) return String(error ?? "");
  const frames = String(error.stack).match(/\n\s+at .*/g) || [];
  return (error.name ? `${error.name}: ` : "") + error.message + frames.join("");
};

// Reports the error that a runner printed, if `unstarted` gives a log when the process ends.
exports.onFailedStart = (unstarted) => {
  const print = console.error;
  let last;
  console.error = (...values) => {
    last = values.find((value) => value instanceof Error) || last;
    print(...values);
  };
  process.on("exit", (code) => {
    const log = code && unstarted(last);
    if (!log) return;
    log.error("", exports.describe(last) || "The runner did not start.");
    log.end();
  });
};

// A message without its stack, and the files of the stack, innermost first.
const parted = (text) => ({
  message: text.split(/\n\s+at /)[0].slice(0, 4000),
  frames: [...text.matchAll(/\n\s+at (?:.*?\()?(?:file:\/\/)?(\/.*?):\d+:\d+/g)].map((frame) => frame[1]),
});

exports.open = (runner) => {
  process.env.MOOT_TEST_RUNNER = String(process.pid);
  const log = fs.openSync(path.join(side, "reports", `${Date.now()}-${process.pid}.jsonl`), "a");
  const write = (event) => writeSync(log, JSON.stringify(event).replace(/\\ud[89a-f]../g, "?") + "\n");
  write({ kind: "start", name: runner });
  return {
    test(kind, file, titles, message = "", amends = false) {
      file = file ? path.relative(run.root, file) : "";
      write({ kind, name: [file, ...titles].join(" > "), file, ...parted(message), amends });
    },
    error: (file, message) => write({ kind: "error", file, ...parted(message) }),
    end: () => write({ kind: "end" }),
  };
};
