// Jest. The reporter joins the settings once they are read, so the user's own reporters stay.
const Module = require("module");
let log;

module.exports = class Reporter {
  onTestResult(_, { testFilePath: file, testResults, testExecError, failureMessage }) {
    if (testExecError) {
      const { describe } = require("./log.cjs");
      log.error(file, describe(testExecError) || failureMessage || "");
    }
    for (const test of testResults) {
      const titles = [...test.ancestorTitles, test.title];
      const ran = ["passed", "failed"].includes(test.status);
      if (!ran && this.pattern && !this.pattern.test(test.fullName)) continue;
      const expected = test.failing && test.status === "passed";
      log.test(ran && !expected ? test.status : "skipped", file, titles, test.failureMessages[0]);
    }
  }

  constructor({ testNamePattern }) {
    this.pattern = testNamePattern && new RegExp(testNamePattern, "i");
  }

  onRunComplete() {
    log.end();
  }
};

const reporting = (readConfigs) => async (...options) => {
  if (process.env.MOOT_TEST_RUNNER) return readConfigs(...options);
  const { open, only, describe } = require("./log.cjs");
  log = open("jest");
  const read = await readConfigs(...options).catch((error) => {
    log.error("", describe(error));
    log.end();
    throw error;
  });
  const reporters = [...(read.globalConfig.reporters || [["default", {}]]), [__filename, {}]];
  const files = (only || []).filter(require("fs").existsSync);
  const narrowed = files.length ? { runTestsByPath: true, nonFlagArgs: files } : {};
  return { ...read, globalConfig: Object.freeze({ ...read.globalConfig, bail: 0, reporters, ...narrowed }) };
};

module.exports.install = () => {
  const load = Module._load;
  Module._load = function (request) {
    const loaded = load.apply(this, arguments);
    if (request !== "jest-config" || !loaded.readConfigs) return loaded;
    return { __esModule: true, ...loaded, readConfigs: reporting(loaded.readConfigs) };
  };
};
