import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import iconv from "iconv-lite";
import { afterEach, beforeEach, describe, expect, it } from "vitest";
import { z } from "zod";
import { UsageError } from "../util/errors.ts";
import { duration, filePath, httpUrl, platformId, secret, tablesOf, text } from "./fields.ts";
import { loadConfig } from "./load.ts";

const channel = z.discriminatedUnion("type", [
  z
    .strictObject({
      type: z.literal("webhook"),
      secret: secret(text.min(6)).describe("Signs requests"),
      proxy: secret(httpUrl).optional(),
      headers: z.record(z.string(), secret(text)).default({}),
      chat: platformId.optional(),
      default_role: z.enum(["none", "operator"]).default("none"),
    })
    .transform((settings) => ({ ...settings, transformed: true })),
  z.discriminatedUnion("mode", [
    z.strictObject({ type: z.literal("slack"), mode: z.literal("socket").default("socket"), app_token: secret(text) }),
    z.strictObject({ type: z.literal("slack"), mode: z.literal("http"), signing_secret: secret(text) }),
  ]),
]);
const schema = z.strictObject({
  server: z
    .strictObject({
      port: z.int().max(65535).default(8787),
      data_dir: filePath.describe("Where data is kept").prefault("~/.dutyroom/data"),
      grace: duration.prefault("30s"),
      admin_token: secret(text).optional(),
    })
    .prefault({}),
  agents: tablesOf(z.strictObject({ instructions: text.optional(), tools: z.array(text).default([]) })),
  channels: tablesOf(channel),
  routes: z.array(z.strictObject({ agent: text, token: secret(text).optional() })).default([]),
});

const HOME = "home/.dutyroom/config.toml";
const PROJECT = "project/.dutyroom/config.toml";
const LOCAL = "project/.dutyroom/config.local.toml";
const HOOK = '[channels.hook]\ntype = "webhook"\n';

let root = "";
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "dutyroom-config-"));
});
afterEach(() => rmSync(root, { recursive: true }));

function load(files, { cwd = "project", ...options } = {}) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return loadConfig(schema, { cwd: join(root, cwd), home: join(root, "home"), env: {}, ...options });
}

async function refusal(files, options) {
  const error = await load(files, options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  return error.message.replaceAll(`${root}/`, "");
}

describe("layers", () => {
  it("runs on defaults with no file", async () => {
    const { config, files } = await load({});
    expect(config.server).toEqual({ port: 8787, grace: 30_000, data_dir: join(root, "home/.dutyroom/data") });
    expect(files).toEqual([]);
  });

  it("merges tables by id, replaces lists and adds up instructions", async () => {
    const { config, files } = await load({
      [HOME]: '[agents.sre]\ninstructions = "One.\\n"\ntools = ["a"]\n[agents.dba]\n[server]\nport = 1',
      [PROJECT]: '[agents.sre]\ninstructions = "Two."\ntools = ["b"]\n[server]\nport = 2',
      [LOCAL]: '[agents.sre]\ninstructions = "Three."\n[server]\nport = 3',
    });
    expect(config.agents).toEqual({
      sre: { instructions: "One.\n\nTwo.\n\nThree.", tools: ["b"] },
      dba: { tools: [] },
    });
    expect(config.server.port).toBe(3);
    expect(files).toEqual([HOME, PROJECT, LOCAL].map((name) => join(root, name)));
  });

  it("searches five parents, and finds a local file that stands alone", async () => {
    const files = { [LOCAL]: "server.port = 1" };
    expect((await load(files, { cwd: "project/1/2/3/4/5" })).config.server.port).toBe(1);
    expect((await load(files, { cwd: "project/1/2/3/4/5/6" })).config.server.port).toBe(8787);
  });

  it.each(["home/work", "link/work"])("reads the home file once from %s", async (cwd) => {
    symlinkSync(join(root, "home"), join(root, "link"));
    const { config } = await load({ [HOME]: 'agents.sre.instructions = "Once."' }, { cwd });
    expect(config.agents.sre.instructions).toBe("Once.");
  });

  it("reads only the --config file, with paths relative to it", async () => {
    const files = { [HOME]: "server.port = 1", "etc/d.toml": 'server.data_dir = "data"' };
    const { config } = await load(files, { file: "../etc/d.toml" });
    expect(config.server).toMatchObject({ port: 8787, data_dir: join(root, "etc/data") });
  });

  it("resolves a path against the project of the file that set it", async () => {
    const files = { [HOME]: 'server.data_dir = "data"', [PROJECT]: "server.port = 1" };
    expect((await load(files)).config.server.data_dir).toBe(join(root, "home/data"));
    const { config } = await load({ [LOCAL]: 'server.data_dir = "here"' }, { cwd: "project/deep" });
    expect(config.server.data_dir).toBe(join(root, "project/here"));
  });
});

describe("mistakes", () => {
  it.each([
    ["[sever]", ':1: sever: is not a known section. Did you mean "server"?'],
    ['[server]\ndataDir = "x"', ':2: server.dataDir: is not a known key. Did you mean "data_dir"?'],
    ["[server]\ncolour = 1", "use one of: port, data_dir, grace, admin_token, admin_token_env."],
    ["server.toString = 1", "server.toString: is not a known key."],
    ['server.port = "80"', "server.port: must be a number. Remove the quotes."],
    ["server.port = 70000", "must be at most 65535."],
    ["server.grace = 30", 'such as "30s"'],
    ['agents.sre.tools = "a"', "must be a list. Put it in square brackets"],
    ["[[server]]", "Write [server] in place of [[server]]."],
    ["[routes]", "Write [[routes]] in place of [routes]."],
    ['[[routes]]\nagent = "a"\n[[routes]]\nagent = 1', ":4: routes[1].agent: must be text in quotes."],
    ['[agents."a b"]', 'agents."a b": use only letters'],
    [HOOK, ":1: channels.hook.secret: is required."],
    [`${HOOK}secret = "abcdefg"\ndefault_role = "operater"`, 'Did you mean "operator"?'],
    ['[channels.a]\ntype = "slak"', 'Did you mean "slack"?'],
    ['[channels.a]\ntype = "slack"\nmode = "htpp"', ':3: channels.a.mode: must be one of "socket", "http".'],
    ["[channels.a]", 'channels.a.type: is required. Set it to one of "webhook", "slack".'],
    ["[server]\nport = ", ":2:8: is not valid TOML"],
    ["[server]\n[server]", "may appear once"],
    ["server.grace = “30s”", "curly quotes"],
    ["server.port ＝ 1", "full-width"],
    ["```toml\n[server]\n```", "Remove the ``` lines"],
    ['server.data_dir = "C:\\Users\\me"', "single quotes"],
    ['server.data_dir = "C:\\temp\\new"', "single quotes"],
    ["[__proto__]\npolluted = true", "Choose another name."],
    [Buffer.from([0x23, 0x81, 0xff]), "is not text, or is damaged."],
    [Buffer.from([1, 0, 0, 0, 2, 7, 0]), "is not text, or is damaged."],
  ])("explains %j", async (content, expected) => {
    const message = await refusal({ [PROJECT]: content });
    expect(message).toContain(`has a problem:\n  ${PROJECT}`);
    expect(message).toContain(expected);
  });

  it("lists every problem once, each with its own file", async () => {
    const message = await refusal({ [HOME]: '\n[server]\nport = "1"', [PROJECT]: `${HOOK}secert = "abcdefg"` });
    expect(message.split("\n")).toEqual([
      "The configuration has 2 problems:",
      `  ${PROJECT}:3: channels.hook.secert: is not a known key. Did you mean "secret"?`,
      `  ${HOME}:3: server.port: must be a number. Remove the quotes.`,
    ]);
  });

  it("places a broken reference in its file", async () => {
    const check = (config) => [
      { path: ["routes", 0, "agent"], message: `no agent is named ${config.routes[0].agent}` },
    ];
    const message = await refusal({ [HOME]: '[[routes]]\nagent = "x"', [PROJECT]: "" }, { check });
    expect(message).toContain(`${HOME}:2: routes[0].agent: no agent is named x`);
  });

  it("refuses a --config that is missing or a folder", async () => {
    expect(await refusal({}, { file: "no.toml" })).toContain("project/no.toml: does not exist.");
    expect(await refusal({}, { file: root })).toContain("is a folder.");
  });
});

describe("secrets", () => {
  it("collects them from files and variables, at any depth", async () => {
    const toml = `${HOOK}secret_env = "A"\nproxy = "http://p:1"\nheaders = { X-One = "one", X-Two_env = "B" }
      [channels.slack]\ntype = "slack"\napp_token = "app"\n[[routes]]\nagent = "sre"\ntoken = "route"`;
    const { config, secrets } = await load({ [PROJECT]: toml }, { env: { A: "from-env\r\n", B: "two" } });
    expect(config.channels.hook).toMatchObject({ secret: "from-env", headers: { "X-One": "one", "X-Two": "two" } });
    expect(secrets).toEqual(["from-env", "http://p:1", "one", "two", "app", "route"]);
  });

  it.each([
    ['admin_token = "file"', 'admin_token_env = "A"', "variable"],
    ['admin_token_env = "UNSET"', 'admin_token = "file"', "file"],
  ])("replaces %s with a later %s", async (earlier, later, expected) => {
    const files = { [HOME]: `server.${earlier}`, [PROJECT]: `server.${later}` };
    expect((await load(files, { env: { A: "variable" } })).config.server.admin_token).toBe(expected);
  });

  it("refuses both twins in one file", async () => {
    const toml = `${HOOK}secret = "abcdefg"\nsecret_env = "A"`;
    expect(await refusal({ [PROJECT]: toml })).toContain("secret_env: is set together with secret.");
  });

  it.each([{}, { A: "" }, { A: "\n" }])("disables only the entry that needs a variable, given %j", async (env) => {
    const toml = `${HOOK}secret_env = "A"\n[channels.ok]\ntype = "webhook"\nsecret = "abcdefg"`;
    const { config, disabled, secrets } = await load({ [PROJECT]: toml }, { env });
    expect(Object.keys(config.channels)).toEqual(["ok"]);
    expect(disabled).toEqual([
      { section: "channels", id: "hook", reason: expect.stringMatching(/variable A .* Set it/) },
    ]);
    expect(secrets).toEqual(["abcdefg"]);
  });

  it("still validates a disabled entry", async () => {
    const toml = `${HOOK}secret_env = "A"\ndefault_role = 1`;
    expect(await refusal({ [PROJECT]: toml })).toContain("channels.hook.default_role: must be one of");
  });

  it.each(['server.admin_token_env = "A"', '[[routes]]\nagent = "a"\ntoken_env = "A"'])(
    "refuses a missing variable in %j",
    async (toml) => expect(await refusal({ [PROJECT]: toml })).toContain("variable A is missing or empty."),
  );

  it.each([
    'secret_env = "sk-hunter2"',
    'secret_env = "ghp_hunter2AbCdEf0123456789"',
    "secret = hunter2",
    'secret = "hunter2',
    'secret = "hunter2"\noops',
    'secret = ["hunter2"]',
    'secret = "abcdefg"\nproxy = "hunter2"',
  ])("does not echo %j", async (line) => expect(await refusal({ [PROJECT]: HOOK + line })).not.toContain("hunter2"));

  it("masks a secret that a check quotes", async () => {
    const check = (config) => [{ path: ["server"], message: `${config.server.admin_token} is weak` }];
    const message = await refusal({ [PROJECT]: 'server.admin_token = "hunter2"' }, { check });
    expect(message).toContain("server: [redacted] is weak");
  });
});

describe("files as people save them", () => {
  const toml = `${HOOK}secret = "abcdefg"\nchat = -1234567890123456789\n[agents.sre]\ninstructions = """\n值班\n室"""\n`;
  const windows = `\ufeff${toml.replaceAll("\n", "\r\n")}`;
  it.each([
    ["UTF-8 with BOM and CRLF", windows],
    ["GBK", iconv.encode(toml, "gbk")],
    ["UTF-16 with no BOM", Buffer.from(toml, "utf16le")],
    ["UTF-16LE", Buffer.from(windows, "utf16le")],
    ["UTF-16BE", Buffer.from(windows, "utf16le").swap16()],
  ])("reads %s, and every digit of a long id", async (_name, content) => {
    const { config } = await load({ [PROJECT]: content });
    expect(config.channels.hook.chat).toBe("-1234567890123456789");
    expect(config.agents.sre.instructions).toBe("值班\n室");
  });
});
