import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { install } from "../../support/dutyroom.ts";
import { runProgram, serve } from "../../support/program.ts";
import { embedded, freshDataDir, tempDir } from "../../support/stores.ts";

/** A home folder whose only config moves the server off its usual port. */
async function home(toml = "") {
  const HOME = tempDir();
  mkdirSync(join(HOME, ".dutyroom"));
  writeFileSync(
    join(HOME, ".dutyroom/config.toml"),
    `[server]\nport = 0\ndata_dir = '${await freshDataDir()}'\n${toml}`,
  );
  return { HOME };
}

describe("a first start", () => {
  it("serves on loopback, shows an admin key once, and reports real health with no model", async () => {
    const env = await home();
    const server = await serve([], env);
    expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    expect(server.output.stdout).toMatch(/Model +none.*dutyroom ask/s);
    const headers = { authorization: `Bearer ${/dr_\S+/.exec(server.output.stdout)?.[0]}` };
    expect((await fetch(`${server.url}/api/keys`, { headers })).status).toBe(200);

    const [, link] = /\/sign-in#(\w+)/.exec(server.output.stdout) ?? [];
    const signIn = { method: "POST", headers: { "content-type": "application/json", "x-dutyroom-console": "1" } };
    expect((await fetch(`${server.url}/auth/sign-in`, { ...signIn, body: JSON.stringify({ link }) })).status).toBe(204);
    expect((await runProgram(["console"], env)).stdout).toContain(`${server.url}/sign-in#`);

    const asked = await runProgram(["ask", "how is this host?"], env);
    expect(asked).toMatchObject({ code: 0, stdout: expect.stringContaining(`CPU on ${hostname()}`) });
    expect(asked.stdout).toContain("No model is configured");
    expect(await runProgram(["chat", "--agent", "ser"], env, "")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("There is no agent named ser. Choose one of: sre"),
    });
    expect(await runProgram(["serve"], env)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/in use|another/i),
    });

    await server.kill("SIGTERM");
    expect((await serve([], env)).output.stdout).not.toMatch(/dr_|sign-in#/);
  });

  it.each([
    ["openai", "responses"],
    ["anthropic", "anthropic"],
  ] as const)("takes the %s key from the environment, with no server running", async (vendor, api) => {
    const { model } = await install({ script: ({ vendor, turns }) => `${vendor} saw ${turns.length} turns` });
    const prefix = vendor.toUpperCase();
    const env = {
      ...(await home()),
      [`${prefix}_API_KEY`]: model.apiKey,
      [`${prefix}_BASE_URL`]: model.profile(vendor).base_url,
    };
    const { code, stdout } = await runProgram(["chat"], env, "one\n\ntwo\n");
    expect({ code, stdout }).toEqual({ code: 0, stdout: `${api} saw 1 turns\n\n${api} saw 3 turns\n\n` });
  });
});

describe("the command line", () => {
  it("lists its commands, and has help for each", async () => {
    const all = await runProgram(["--help"]);
    expect(all).toMatchObject({ code: 0, stdout: expect.stringMatching(/serve .*analyze forecast <SERIES.csv>/s) });
    const one = await runProgram(["restore", "--help"]);
    expect(one).toMatchObject({ code: 0, stdout: expect.stringMatching(/dutyroom restore .*--lost-key.*--config/s) });
    expect(one.stdout).not.toContain("--json");
  });

  it("talks to a running server without loading the features or their libraries", async () => {
    const HOME = tempDir();
    mkdirSync(join(HOME, ".dutyroom"));
    symlinkSync(await freshDataDir(), join(HOME, "kept"));
    writeFileSync(join(HOME, ".dutyroom/config.toml"), 'server = { port = 0, data_dir = "kept" }');
    await serve([], { HOME });
    for (const args of [["ask", "/status"], ["chat"], ["console"], ["audit", "verify"], ["mirror", "replay"], ["-h"]]) {
      // Coverage names every file that was loaded.
      const loaded = tempDir();
      expect(await runProgram(args, { HOME, NODE_V8_COVERAGE: loaded }, "")).toMatchObject({ code: 0 });
      const files = readdirSync(loaded).map((name) => readFileSync(join(loaded, name), "utf8"));
      expect(files.join()).toContain("node_modules/commander/");
      expect(files.join().match(/node_modules\/(zod|drizzle-orm|undici)\/|src\/features\.js/)?.[0]).toBeUndefined();
    }
  });

  it("exits with 1 when the question could not be answered", async () => {
    const installation = await install({ mode: embedded, script: () => ({ status: 401 }) });
    const { code, stdout } = await runProgram(["ask", "hi", "--json", "--config", installation.writeConfig()]);
    expect([code, JSON.parse(stdout).ending]).toEqual([1, "failed"]);
  });

  it("names the file, key and remedy of each wrong reference, and exits with 2", async () => {
    const env = await home(`
      [channels.hook]\ntype = "webhook"\nsecret = "0123456789abcdef"\nreply_url = "http://127.0.0.1:9/"
      [rooms.payments]\nchats = ["hok:ops"]
      [agents.sre]\nprofile = "main"
      [alert_sources.am]\ntype = "alertmanager"\nsecret = "fedcba9876543210"\ndeliver_to = ["room:payment", "ops"]`);
    const { code, stderr } = await runProgram(["config", "check"], env);
    expect(code).toBe(2);
    expect(stderr).toMatch(/config\.toml:\d+: rooms\.payments\.chats.*Did you mean "hook"\?/);
    expect(stderr).toMatch(/agents\.sre\.profile.*no \[profiles\.main\]/);
    expect(stderr).toMatch(/deliver_to.*Did you mean "payments"\?/);
    expect(stderr).toMatch(/deliver_to.*"ops" is not a target/);
  });

  it.each([
    [["serv"], {}, 'Did you mean "serve"?'],
    [["serve", "--role", "worker"], {}, "needs cluster mode"],
    [["serve", "--json"], {}, "serve does not take --json"],
    [["serve"], { DUTYROOM_REDIS_URL: "redis://127.0.0.1:9" }, "DUTYROOM_DATABASE_URL is not set"],
    [["ask"], {}, "Give a question"],
    [["analyze", "rcx", "a.csv"], {}, 'There is no command "analyze rcx". Did you mean "analyze rca"?'],
    [["doctor", "now"], {}, "doctor does not take now"],
    [["restore"], {}, "restore needs a file, or - for standard input"],
    [["chat", "--agent"], {}, "--agent <NAME>"],
    [[], {}, "mirror replay"],
  ])("refuses %j with the remedy", async (args, env, says) => {
    expect(await runProgram(args, env)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(says) });
  });
});
