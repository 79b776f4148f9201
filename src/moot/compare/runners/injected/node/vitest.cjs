// Vitest, by a --reporter flag.
const { open, only, describe, onFailedStart } = require("./log.cjs");
const fs = require("fs");
const path = require("path");
let log;
let started = false;
let displaced = false;

class Reporter {
  reported = new Set();

  async onInit(vitest) {
    this.vitest = vitest;
    for (const { config } of [vitest, ...(vitest.projects || [])]) config.bail = 0;
    started = true;
    if (displaced) await this.restore((vitest.vite || vitest.server).config.test?.reporters);
  }

  // The flag has replaced the reporters in the project's settings, whose files a script may need.
  async restore(configured) {
    const own = require("module").createRequire(fs.realpathSync(process.argv[1]));
    const load = (name) => import(require("url").pathToFileURL(own.resolve(name)));
    for (let reporter of [configured || []].flat()) {
      const [name, options = {}] = [reporter].flat();
      if (name === "default" || name === "html") continue;
      if (typeof name === "string") {
        const builtin = (await load("vitest/reporters")).ReportersMap[name];
        const custom = () => (this.vitest.import ? this.vitest.import(name) : this.vitest.runner.executeId(name));
        reporter = new (builtin || (await custom()).default)(options);
      }
      this.vitest.reporters.push(reporter);
      await reporter.onInit?.(this.vitest);
    }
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
}

exports.install = () => {
  const words = process.argv.slice(2);
  if (words.some((word) => /^(bench|list|init|--version|-v|--help|-h)$/.test(word))) return;
  log = open("vitest");
  onFailedStart(() => !started && log);
  // Vite would refuse to load a file from outside the project.
  globalThis.mootReporter = Reporter;
  const source = Buffer.from("export default globalThis.mootReporter").toString("base64");
  const added = [`--reporter=data:text/javascript;base64,${source}`];
  displaced = !words.some((word) => word.startsWith("--reporter"));
  if (displaced) added.push("--reporter=default");
  added.push(...(only || []).filter(fs.existsSync).map((file) => path.relative(".", file)));
  process.argv.splice(words.includes("--") ? words.indexOf("--") + 2 : Infinity, 0, ...added);
};
