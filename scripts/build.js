// Installs and builds whatever is missing or stale, so that `npm start` and `npm test` work on a fresh clone.
// It runs before anything is installed, so it imports only Node. With --dev it makes sure of the test tools too.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const STAMP = "dist/.built-from";
/** npm writes this last, so an interrupted install has none. */
const INSTALLED = "node_modules/.package-lock.json";

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

function run(command, remedy) {
  console.error(`> ${command}`);
  if (spawnSync(command, { shell: true, stdio: ["ignore", 2, 2] }).status === 0) return;
  console.error(`"${command}" failed. ${remedy}`);
  process.exit(1);
}

function isInstalled(withDevTools) {
  // A linked folder is someone else's to keep.
  if (lstatSync("node_modules", { throwIfNoEntry: false })?.isSymbolicLink()) return true;
  if (!existsSync(INSTALLED)) return false;
  const installed = readJson(INSTALLED).packages;
  return Object.entries(readJson("package-lock.json").packages)
    .filter(([path, { optional, dev, devOptional }]) => path && !optional && (withDevTools || !(dev || devOptional)))
    .every(([path, { version }]) => installed[path]?.version === version);
}

function hashSources() {
  const sources = [...readJson("tsconfig.json").include, "console"]
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
    .filter((path) => /\.(tsx?|css|html|svg)$/.test(path) && !path.endsWith(".test.ts"));
  const hash = createHash("sha256");
  for (const path of ["tsconfig.json", "package-lock.json", "scripts/bundle.js", ...sources.sort()]) {
    hash.update(path).update(readFileSync(path));
  }
  return hash.digest("hex");
}

function main() {
  // An installed package comes built, without sources.
  if (!existsSync("tsconfig.json")) return;
  const sources = hashSources();
  const isBuilt = existsSync(STAMP) && readFileSync(STAMP, "utf8") === sources;

  if (!isInstalled(!isBuilt || process.argv.includes("--dev"))) {
    // Called by `npm install --omit=dev`: the tools were left out on purpose.
    if (["ci", "install"].includes(process.env.npm_command)) return;
    // The flags undo what NODE_ENV=production and an outer `npm pack --dry-run` would pass down.
    run("npm ci --include=dev --dry-run=false --ignore-scripts --no-audit --no-fund", "Check the network and retry.");
  }
  if (isBuilt) return;

  rmSync("dist", { recursive: true, force: true });
  run("node node_modules/typescript/bin/tsc", "Fix the errors above and retry.");
  run("node scripts/bundle.js", "Fix the errors above and retry.");
  run("node node_modules/vite/bin/vite.js build console --logLevel warn", "Fix the errors above and retry.");
  chmodSync(readJson("package.json").bin.dutyroom, 0o755);
  writeFileSync(STAMP, sources);
}

main();
