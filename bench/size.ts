// Measures the disk that an installation takes, in the two ways that users install.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const MOST_MB = 250;
const QUIET = ["--ignore-scripts", "--no-audit", "--no-fund", "--silent"];

const scratch = mkdtempSync(join(tmpdir(), "dutyroom-size-"));
const run = (cwd: string, program: string, ...args: string[]) => execFileSync(program, args, { cwd }).toString().trim();

function report(way: string, install: (folder: string) => string[]): void {
  const folder = join(scratch, way.replace(/\W/g, ""));
  mkdirSync(folder);
  const total = run(folder, "du", "-skc", ...install(folder))
    .split("\n")
    .at(-1);
  const mb = Number.parseInt(total ?? "", 10) / 1024;
  console.log(`| ${way} | ${mb.toFixed(0)} MB | under ${MOST_MB} MB | ${mb < MOST_MB ? "met" : "missed"} |`);
  if (!(mb < MOST_MB)) process.exitCode = 1;
}

console.log("| Installed by | Size | Target | |\n| --- | --- | --- | --- |");
try {
  report("`npm install` of what `npm pack` makes", (folder) => {
    writeFileSync(join(folder, "package.json"), "{}");
    run(
      folder,
      "npm",
      "install",
      ...QUIET,
      join(scratch, run(".", "npm", "pack", ...QUIET, "--pack-destination", scratch)),
    );
    return ["node_modules"];
  });
  report("`npm ci --omit=dev`, with the build", (folder) => {
    for (const file of ["package.json", "package-lock.json", ".npmrc"]) copyFileSync(file, join(folder, file));
    run(folder, "npm", "ci", "--omit=dev", ...QUIET);
    return ["node_modules", resolve("dist")];
  });
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
