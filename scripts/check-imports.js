// Fails when imports run in a circle, between files or between sibling folders at any depth. Types count too.
// It also fails when `src` holds queries, which belong with their tables.
// With a path as its argument, it reports only the circles under that path.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";

const { dirname, join } = posix;

/** Each top folder may import itself and these. The gateway and the agents meet only in the inbox and the outbox. */
const MAY_IMPORT = {
  src: ["gateway", "agents", "ops", "channels", "core"],
  gateway: ["core"],
  agents: ["ops", "core"],
  ops: ["core"],
  channels: ["core"],
  core: [],
  console: [],
};

/** Of the agents' other folders, these may import only those listed. Features reach the loop through its hooks. */
const BELOW_FEATURES = {
  "agents/worker": [],
  "agents/run": ["worker", "roster", "models", "toolbox", "history", "usage"],
};

const sourcesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name.replaceAll("\\", "/")))
    .filter((path) => /(?<!\.test|\.config)\.tsx?$/.test(path));

const importsOf = (file) =>
  [...readFileSync(file, "utf8").matchAll(/(?:from|import)\s*\(?"(\.[^"]+\.tsx?)"/g)].map(([, path]) => ({
    file,
    target: join(dirname(file), path),
  }));

/** The two children of the deepest folder that holds both paths. */
function siblingsHolding(one, other) {
  const [ones, others] = [one.split("/"), other.split("/")];
  const depth = ones.findIndex((name, at) => name !== others[at]) + 1;
  return [ones.slice(0, depth).join("/"), others.slice(0, depth).join("/")];
}

/** The imports that lead from `start` back to it by the shortest way, if any do. */
function circleThrough(start, arrows) {
  const ways = new Map([[start, []]]);
  for (const [node, way] of ways) {
    for (const [next, arrow] of arrows.get(node) ?? []) {
      if (next === start) return [...way, arrow];
      if (!ways.has(next)) ways.set(next, [...way, arrow]);
    }
  }
  return undefined;
}

const under = process.argv[2] ?? "";
const problems = new Set();
const arrows = new Map();

for (const file of sourcesIn("src").filter((path) => path.startsWith(under))) {
  const [, sql] = /"(drizzle-orm[^"]*|[^"]*\/tables\.ts)"/.exec(readFileSync(file, "utf8")) ?? [];
  if (sql) problems.add(`src holds no SQL, but ${file} imports ${sql}. Move the query to the folder of its table.`);
}

for (const { file, target } of Object.keys(MAY_IMPORT).flatMap(sourcesIn).flatMap(importsOf)) {
  const [from, to] = siblingsHolding(file, target);
  if (!file.startsWith(under)) continue;
  if (BELOW_FEATURES[from]?.includes(posix.basename(to)) === false)
    problems.add(`${from} may not import ${to}: ${file}. Attach it through agents/run/hooks.ts.`);
  if (from in MAY_IMPORT && !MAY_IMPORT[from].includes(to)) problems.add(`${from} may not import ${to}: ${file}`);
  else arrows.set(from, (arrows.get(from) ?? new Map()).set(to, `  ${file} imports ${target}`));
}
for (const start of arrows.keys()) {
  const circle = circleThrough(start, arrows);
  if (circle) problems.add(`These imports run in a circle:\n${circle.sort().join("\n")}`);
}

for (const problem of problems) console.error(problem);
if (problems.size > 0) {
  console.error("\nPass in what the lower folder needs, or move what both need into a folder below them.");
  process.exitCode = 1;
}
