// Vitest. A --reporter flag would replace the reporters in the project's settings, so this one
// joins the list as Vitest's own is made.
const { open, only, describe } = require("./log.cjs");
const fs = require("fs");
const path = require("path");
let log;

module.exports = class Reporter {
  reported = new Set();

  async onInit(vitest) {
    this.vitest = vitest;
    for (const { config } of [vitest, ...(vitest.projects || [])]) config.bail = 0;
  }

  onTestModuleEnd(module) {
    this.report(module.task);
  }

  onTestRunEnd() {
    this.vitest.state.getFiles().forEach((file) => this.report(file));
    log.end();
  }

  // The name of that hook before Vitest 3.
  onFinished() {
    this.onTestRunEnd();
  }

  report(file) {
    if (this.reported.has(file.id)) return;
    this.reported.add(file.id);
    const pattern = this.vitest.config.testNamePattern;
    const visit = (task, titles, inherited) => {
      const error = task.result?.errors?.[0] || inherited;
      if (task.tasks) return task.tasks.forEach((child) => visit(child, [...titles, child.name], error));
      if (pattern && !titles.join(" ").match(pattern)) return;
      const state = task.result?.state;
      const passed = state === "pass" && !task.fails;
      const failed = state === "fail" || (inherited && task.mode !== "todo");
      log.test(failed ? "failed" : passed ? "passed" : "skipped", file.filepath, titles, describe(error));
    };
    if (file.result?.errors?.length) log.error(file.filepath, describe(file.result.errors[0]));
    visit(file, [], undefined);
  }
};

module.exports.install = () => {
  const words = process.argv.slice(2);
  if (words.some((word) => /^(bench|list|init|--version|-v|--help|-h)$/.test(word))) return;
  log = open("vitest");
  const flags = [`--reporter=${path.join(__dirname, "vitest.mjs")}`];
  if (!words.some((word) => word.startsWith("--reporter"))) flags.push("--reporter=default");
  const files = (only || []).filter(fs.existsSync).map((file) => path.relative(".", file));
  process.argv.splice(words[0] === "run" ? 3 : 2, 0, ...files.slice(0, words[0] === "run" || !words[0] || words[0][0] === "-" ? Infinity : 0), ...flags);
};
