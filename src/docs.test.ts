import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { describe, expect, it } from "vitest";
import { loadConfig } from "../core/config/load.ts";
import { fromPackageRoot } from "../core/db/package-root.ts";
import { tempDir } from "../test/support/cleanup.ts";
import { configSchema, loadSettings } from "./config.ts";

const read = (path: string) => readFileSync(fromPackageRoot(path), "utf8");

const filesIn = (folder: string, ending: string) =>
  readdirSync(fromPackageRoot(folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name));

const descendants = (node: Nodes): Nodes[] => [node, ...("children" in node ? node.children.flatMap(descendants) : [])];

const READMES = ["README.md", "README.zh-CN.md"];

const PAGES = new Map(
  [...READMES, "CONTRIBUTING.md", ...filesIn("docs", ".md")].map((page) => [
    page,
    descendants(fromMarkdown(read(page))),
  ]),
);

const nodesOf = (page: string) => PAGES.get(page) ?? [];

/** As GitHub derives them from the headings, numbering any repeat. */
function anchorsOf(page: string): string[] {
  const slugs = nodesOf(page)
    .filter(({ type }) => type === "heading")
    .map((heading) =>
      descendants(heading)
        .map((node) => ("value" in node ? node.value : ""))
        .join(""),
    )
    .map((title) =>
      title
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, "")
        .replaceAll(" ", "-"),
    );
  return slugs.map((slug, at) => {
    const earlier = slugs.slice(0, at).filter((other) => other === slug).length;
    return earlier ? `${slug}-${earlier}` : slug;
  });
}

const relativeLinksOf = (page: string) =>
  nodesOf(page).flatMap((node) => {
    if (!(node.type === "link" || node.type === "image") || URL.canParse(node.url)) return [];
    const [path, anchor] = decodeURI(node.url).split("#");
    return { place: `${page}:${node.position?.start.line}`, file: path ? join(dirname(page), path) : page, anchor };
  });

function saved(toml: string) {
  const file = join(tempDir(), "config.toml");
  writeFileSync(file, toml);
  return file;
}

/** A block may name what another defines, so references go unchecked. A table with an unset secret is still validated. */
function loadFragment(toml: string) {
  const folder = tempDir();
  return loadConfig(configSchema, { file: saved(toml), env: {}, cwd: folder, home: folder });
}

/** Sets every variable that the file names, since a disabled table's references go unchecked. */
function loadWhole(toml: string) {
  const variables = [...toml.matchAll(/_env\s*=\s*"(\w+)"/g)].map(([, name]) => [name, "https://example.com/secret"]);
  return loadSettings(saved(toml), Object.fromEntries(variables));
}

describe("the TOML in the manual", () => {
  const blocks = [...PAGES].flatMap(([page, nodes]) =>
    nodes.flatMap((node) =>
      node.type === "code" && node.lang === "toml"
        ? [[`${page}:${node.position?.start.line}`, node.value] as const]
        : [],
    ),
  );

  it.each(blocks)("loads at %s", async (_place, toml) => {
    await expect(loadFragment(toml)).resolves.toBeDefined();
  });

  it("would be refused for a wrong value, even beside an unset secret", async () => {
    const toml = '[channels.hook]\ntype = "webhook"\nsecret_env = "HOOK_SECRET"\nreply_url = "nowhere"';
    await expect(loadFragment(toml)).rejects.toThrow("channels.hook.reply_url");
  });
});

describe("the links in the manual", () => {
  it("lead to files and headings that exist", () => {
    const broken = [...PAGES.keys()]
      .flatMap(relativeLinksOf)
      .filter(
        ({ file, anchor }) => !existsSync(fromPackageRoot(file)) || (anchor && !anchorsOf(file).includes(anchor)),
      );
    expect(broken).toEqual([]);
  });

  it.each(READMES)("reach every page from %s", (readme) => {
    const linked = relativeLinksOf(readme).map(({ file }) => file);
    expect([...PAGES.keys()].filter((page) => page !== readme && !linked.includes(page))).toEqual([]);
  });
});

describe("the example configs", () => {
  it.each(filesIn("examples", ".toml"))("loads %s with nothing disabled", async (path) => {
    expect((await loadWhole(read(path))).disabled).toEqual([]);
  });

  it("would be refused for a target that names nothing", async () => {
    const toml = '[alert_sources.am]\ntype = "alertmanager"\nsecret_env = "SECRET"\ndeliver_to = ["room:gone"]';
    await expect(loadWhole(toml)).rejects.toThrow('"room:gone" names nothing');
  });
});
