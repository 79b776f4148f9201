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
  return error.name ? `${error.name}: ${error.message}` : error.message;
};

exports.open = (runner) => {
  process.env.MOOT_TEST_RUNNER = String(process.pid);
  const log = fs.openSync(path.join(side, "reports", `${Date.now()}-${process.pid}.jsonl`), "a");
  const write = (event) => writeSync(log, JSON.stringify(event).replace(/\\ud[89a-f]../g, "?") + "\n");
  write({ kind: "start", name: runner });
  return {
    test(kind, file, titles, message = "", amends = false) {
      file = file ? path.relative(run.root, file) : "";
      write({ kind, name: [file, ...titles].join(" > "), file, message: message.slice(0, 4000), amends });
    },
    error: (file, message) => write({ kind: "error", file, message: message.slice(0, 4000) }),
    end: () => write({ kind: "end" }),
  };
};
