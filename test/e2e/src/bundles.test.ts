import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { builtinModules } from "node:module";
import { expect, it } from "vitest";

const { dependencies, devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const built = readdirSync("dist", { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".js") && !name.startsWith("console"))
  .map((name) => `dist/${name}`);
const bundles = built.filter((path) => path.endsWith(".bundle.js"));

it("imports no dev dependency in what is shipped", () => {
  const imported = built.flatMap((path) =>
    [
      ...readFileSync(path, "utf8").matchAll(
        /(?:^import .*|^export .* from |^\} from |import\()"((?:@[\w-]+\/)?\w[\w.-]*)[/"]/gm,
      ),
    ].map(([, name]) => name),
  );
  expect(imported).toContain("fastify");
  const missing = imported.filter((name) => !(name in dependencies) && !builtinModules.includes(name));
  expect([...new Set(missing)]).toEqual([]);
});

it("has bundles that load, and the licence of each package in them", () => {
  execFileSync(process.execPath, ["-e", "for (const path of process.argv.slice(1)) import('./' + path)", ...bundles]);
  const sources = bundles.map((path) => readFileSync(path.replace(/^dist\/(.*)js$/, "$1ts"), "utf8")).join();
  const used = Object.keys(devDependencies).filter((name) => new RegExp(`"${name}["/]`).test(sources));
  expect(used).toEqual(expect.arrayContaining(["echarts", "@fontsource/noto-sans-sc"]));
  const notices = readFileSync("dist/THIRD-PARTY-NOTICES.md", "utf8");
  expect(used.filter((name) => !notices.includes(`# ${name} `))).toEqual([]);
  expect(notices).toContain("SIL OPEN FONT LICENSE");
});
