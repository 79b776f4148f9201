// Mocha has room for one reporter, so this listens to its runner.
const EventEmitter = require("events");
const { open, describe, onFailedStart } = require("./log.cjs");

exports.install = () => {
  onFailedStart((error) => error && !process.env.MOOT_TEST_RUNNER && open("mocha"));
  const { init } = EventEmitter;
  EventEmitter.init = function (...options) {
    init.apply(this, options);
    if (!this.runSuite || process.env.MOOT_TEST_RUNNER) return;
    const log = open("mocha");
    const report = (kind, test, error, amends) => log.test(kind, test.file, test.titlePath(), describe(error), amends);
    const patient = (suite) => suite.bail(false).suites.forEach(patient);
    let last;
    this.on("start", () => patient(this.suite));
    this.on("test", (test) => report("running", (last = test)));
    this.on("pass", (test) => report("passed", test));
    this.on("pending", (test) => report("skipped", test));
    this.on("fail", (test, error) => {
      if (test.type !== "hook") return report("failed", test, error);
      // A hook's failure ends its suite.
      test.parent.eachTest((other) => {
        if (!other.pending && (!other.state || other === last)) report("failed", other, error, true);
      });
    });
    this.on("end", log.end);
  };
};
