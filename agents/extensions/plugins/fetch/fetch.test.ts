import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { tempDir } from "../../../../test/support/cleanup.ts";
import { type Files, folderOf, hookOn, manifest, repositoryOf } from "../../../../test/support/plugins.ts";
import { gitAddress, parseGitUrl } from "../address.ts";
import { showHook } from "../layout/programs.ts";
import { filledServer } from "../variables.ts";
import { fetchPlugin } from "./fetch.ts";
import { browse } from "./marketplace.ts";

const { signal } = new AbortController();
const fetchFrom = (source: string, marketplaces = {}) => fetchPlugin(marketplaces, source, signal);
const read = async (files: Files) => (await fetchFrom(folderOf(files))).contents;
const names = (parts: { name: string }[]) => parts.map(({ name }) => name);
const SMALL = { ...manifest("kit"), "commands/hi.md": "Say hi." };

it("reads the same revision from a folder and from git, copying links within it and leaving out the others", async () => {
  const outside = folderOf({ "private.md": "Not for plugins." });
  const bytes = Buffer.from([0, 255, 10, 13, 128]);
  const repository = repositoryOf({
    ...SMALL,
    "data/图 1.bin": bytes,
    "run.sh": "#!/bin/sh",
    "commands/again.md": { link: "hi.md" },
    copy: { link: "data" },
    "commands/absolute.md": { link: join(outside, "private.md") },
    "commands/up.md": { link: "../../private.md" },
    skills: { link: outside },
    loop: { link: "loop" },
  });
  const [cloned, copied] = [await fetchFrom(repository.url), await fetchFrom(repository.folder)];
  expect(cloned).toEqual({ ...copied, source: repository.url, commit: repository.first });
  expect(names(cloned.contents.commands)).toEqual(["kit:again", "kit:hi"]);
  expect(cloned.contents.ignored.map(({ part }) => part)).toEqual([
    "commands/absolute.md",
    "commands/up.md",
    "loop",
    "skills",
  ]);
  expect(cloned.files.find(({ path }) => path === "copy/图 1.bin").content).toEqual(bytes);
  expect(cloned.files.filter(({ executable }) => executable).map(({ path }) => path)).toEqual(["run.sh"]);

  repository.git("tag", "v1");
  repository.commit({ "more/one/commands/new.md": "New." });
  for (const ref of ["v1", repository.first])
    expect((await fetchFrom(`${repository.url}#${ref}`)).revision).toBe(cloned.revision);
  expect(names((await fetchFrom(`${repository.url}#:more/one`)).contents.commands)).toEqual(["one:new"]);
  await expect(fetchFrom(`${repository.url}#v2`)).rejects.toThrow(/Could not fetch.*v2.*Check the URL/);
  await expect(fetchFrom(`${repository.url}#:skills`)).rejects.toThrow("There are no files in skills");
});

it("takes a git URL as data only", async () => {
  for (const url of ["https://example.com/a.git#v1.0:x/y", "git@example.com:a/b.git", "ssh://git@example.com:22/a"])
    expect(parseGitUrl(url), url).toBeDefined();
  const refused = ["--upload-pack=x", "ext::x", "ssh://-oX=y/a", "git@-oX:a", "https://token@example.com/a", "a/b"];
  for (const url of [...refused, "file:///a#--all", "file:///a#main:../b", "file:///a\nb"])
    expect(parseGitUrl(url), url).toBeUndefined();
  expect(gitAddress("file:///a", "main:refs/heads/x")).toBeUndefined();

  const file = join(tempDir(), "made");
  await expect(fetchFrom(`file://${tempDir()}/a;>${file}`)).rejects.toThrow("Could not fetch");
  expect(existsSync(file)).toBe(false);
});

it("refuses what is no plugin, too large or leads elsewhere, and says what to do", async () => {
  const cases: [Files, string][] = [
    [{ ...SMALL, ...manifest("kit", { commands: "./../other" }) }, "leads out of the plugin"],
    [{ ...SMALL, ...manifest("kit", { hooks: "/hooks.json" }) }, "leads out of the plugin"],
    [{ ...SMALL, ...manifest("../kit") }, "lower-case letters"],
    [{ ...SMALL, ".claude-plugin/plugin.json": "{name: kit}" }, "is not valid JSON"],
    [{ ...SMALL, big: Buffer.alloc(11 * 1024 * 1024), twin: { link: "big" } }, "20 MiB"],
    [{ ".claude-plugin/marketplace.json": {} }, "This is a marketplace"],
    [{ "README.md": "Hello" }, "It has no skill"],
  ];
  for (const [files, message] of cases) await expect(read(files), message).rejects.toThrow(message);
  await expect(fetchFrom(join(tempDir(), "gone"))).rejects.toThrow("cannot be read");
  await expect(fetchFrom("kit@nowhere")).rejects.toThrow("Add [marketplaces.nowhere]");
});

it("follows the manifest's paths, reads files as people save them, and lists what it cannot honour", async () => {
  const hooks = {
    PreToolUse: [...hookOn("check \u202e", "Bash|NotebookEdit|mcp__db__.*"), ...hookOn("never", "[a-z]+")],
    Stop: [{ hooks: [{ type: "prompt" }, { type: "command", command: "x", if: "y" }] }],
    PreCompact: hookOn("never"),
  };
  const contents = await read({
    ".claude-plugin/plugin.json": `\uFEFF${JSON.stringify({ name: "kit", commands: ["./extra/", "./gone.md"], skills: "./more", hooks })}`,
    "commands/replaced.md": "Not read.",
    "extra/db/slow.md": "\uFEFF---\r\ndescription: Slow: why?\r\nallowed-tools: Bash\r\n---\r\nSee !`ps`\r\n",
    "skills/a/SKILL.md": "First line.",
    "more/b/SKILL.md": "---\ndisable-model-invocation: true\n---\nB",
    "agents/one.md": "---\ndescription: Use: when\ntools:\n  - Read\n  - WebSearch\n---\nOne",
    "agents/two.md": "---\ndisallowedTools: Write\n---\nTwo",
    ".mcp.json": {
      web: { type: "http", url: `https://\${HOST:-example.com}/\${user_config.key}` },
      ws: { type: "ws" },
    },
    "playbooks/bad.toml": "cheks = []",
    ".lsp.json": {},
  });
  expect(contents).toMatchObject({
    commands: [{ name: "kit:db:slow", description: "Slow: why?", body: "See !`ps`" }],
    skills: [
      { name: "kit:a", description: "First line." },
      { name: "kit:b", typedOnly: true },
    ],
    agents: [{ name: "kit:one", tools: ["read_file"] }],
    hooks: [{ event: "PreToolUse", matcher: ["shell", "db__*"] }],
  });
  expect(showHook(contents.hooks[0])).toBe("check \\u{202e}");
  const ignored = contents.ignored.map(({ part, reason }) => `${part} ${reason}`).join("\n");
  for (const part of [
    ...["./gone.md", "allowed-tools", "inline shell", "WebSearch", "disallowedTools", "NotebookEdit", "fits no tool"],
    ...['type "command"', '"if"', "PreCompact", ".mcp.json: ws", 'Did you mean "checks"', ".lsp.json"],
  ])
    expect(ignored).toContain(part);

  const [web] = contents.servers;
  expect(filledServer("kit", web, {})).toEqual({ problem: expect.stringContaining("CLAUDE_PLUGIN_OPTION_KEY") });
  expect(filledServer("kit", web, { CLAUDE_PLUGIN_OPTION_KEY: "k" })).toMatchObject({ url: "https://example.com/k" });
});

it("installs from a marketplace's folder or another repository, and says why an entry cannot be", async () => {
  const other = repositoryOf({ "sub/commands/pinned.md": "Old." });
  other.commit({ "sub/commands/later.md": "New." });
  const plugins = [
    { name: "near", source: "near", description: "Close by", commands: "./cmd" },
    { name: "far", source: { source: "git-subdir", url: other.url, path: "sub", sha: other.first } },
    { name: "hub", source: { source: "github", repo: "example/hub" } },
    { name: "out", source: "./../out" },
    { name: "npm", source: { source: "npm", package: "x" } },
    { name: "linked", source: "./link" },
  ];
  const index = { metadata: { pluginRoot: "./all" }, plugins };
  const files = { ".claude-plugin/marketplace.json": index, "all/near/cmd/go.md": "Go.", link: { link: other.folder } };
  const server = createServer((_request, response) => response.end(JSON.stringify(index)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const marketplaces = {
    team: { folder: folderOf(files) },
    web: { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/marketplace.json` },
    empty: { folder: tempDir() },
  };

  const [team, web, empty] = await browse(marketplaces, signal);
  expect(names(team.plugins.filter(({ unsupported }) => unsupported))).toEqual(["out", "npm"]);
  expect(names(web.plugins.filter(({ unsupported }) => !unsupported))).toEqual(["hub"]);
  expect(empty.problem).toContain("It has no .claude-plugin/marketplace.json");
  const near = (await fetchFrom("near@team", marketplaces)).contents;
  expect(near).toMatchObject({ description: "Close by", commands: [{ name: "near:go" }] });
  expect(names((await fetchFrom("far@team", marketplaces)).contents.commands)).toEqual(["far:pinned"]);
  await expect(fetchFrom("linked@team", marketplaces)).rejects.toThrow("There are no files in link");
  await expect(fetchFrom("far@web", marketplaces)).rejects.toThrow("may not name a file here");
});
