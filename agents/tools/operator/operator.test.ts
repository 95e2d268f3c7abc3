// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the shell's, and must reach the command unchanged
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { createRedactor } from "../../../core/redact/redact.ts";
import { jsonSchemaOf } from "../../../core/tools/tool.ts";
import { operatorTool, operatorToolSchema } from "./operator.ts";

const { redact } = createRedactor([]);
const declare = (table) => operatorTool("mine", operatorToolSchema.parse({ description: "A tool", ...table }));
const run = (tool, args = {}) =>
  tool.run(tool.parameters.parse(args), { signal: new AbortController().signal, redact });
const script = (source, table) => declare({ command: ["sh", "-c", source], ...table });
const echo = (words, parameters) => declare({ command: ["printf", "<%s>", ...words], parameters });
const printed = async (tool, args) => (await run(tool, args)).evidence.text;
const refusal = (tool, args) => tool.parameters.safeParse(args).error?.issues[0].message;

describe("placeholders", () => {
  it.each(["{b}", "$& $1", `it's "so"`, "two\nlines; $(echo x) *", ""])(
    "keeps %j as the text of one argument",
    async (a) => {
      expect(await printed(echo(["{a}", "x={a},{b}"], { a: {}, b: {} }), { a, b: "B" })).toBe(`<${a}><x=${a},B>`);
    },
  );

  it("leaves the braces of other languages alone", async () => {
    const words = ["{print}", "{a: .b}", "{{.Name}}", "{{name}}", "${name}", "%{http_code}", "{}"];
    const tool = echo([...words, '{"n":{name}}'], { name: { type: "integer" } });
    expect(await printed(tool, { name: 7 })).toBe(`<${words.join("><")}><{"n":7}>`);
  });

  it("uses defaults, and leaves out an argument whose optional value is missing", async () => {
    const tool = echo(["--all={all}", "--since={since}"], {
      all: { type: "boolean", default: false },
      since: { required: false },
    });
    expect(await printed(tool, {})).toBe("<--all=false>");
  });
});

describe("arguments", () => {
  it("refuses free text that would become an option", () => {
    expect(refusal(echo(["{a}"], { a: {} }), { a: "--all" })).toContain("option");
    expect(refusal(echo(["{a}{b}"], { a: {}, b: {} }), { a: "", b: "-f" })).toContain("option");
    expect(refusal(echo(["{a}-prod"], { a: {} }), { a: "" })).toContain("option");
    expect(refusal(echo(["{a}", "--"], { a: {} }), { a: "-f" })).toContain("option");
  });

  it.each([
    [["--", "{a}"], {}, "-1"],
    [["--since={a}"], {}, "-1"],
    [["{a}"], { enum: ["-1"] }, "-1"],
    [["{a}"], { pattern: "-\\d" }, "-1"],
    [["{a}"], { type: "integer" }, -1],
  ])("allows a leading dash in %j with %j", async (words, rules, a) => {
    expect(await printed(echo(words, { a: rules }), { a })).toMatch(/-1>$/);
  });

  it.each([
    [{}, { a: "x\0" }, "NUL"],
    [{}, { a: "x", extra: 1 }, "extra"],
    [{}, {}, "expected string"],
    [{ pattern: "([a-z0-9]+-?)+\\.staging" }, { a: "a".repeat(200) }, "pattern"],
    [{ pattern: "api|web" }, { a: "api\nmore" }, "pattern"],
    [{ enum: ["api", "web"] }, { a: "db" }, "api"],
    [{ type: "integer", maximum: 5 }, { a: 6 }, "5"],
    [{ type: "integer" }, { a: 1.5 }, "int"],
  ])("with %j refuses %j", (rules, args, message) => {
    expect(refusal(echo(["{a}"], { a: rules }), args)).toContain(message);
  });

  it("shows the model each parameter's rules", () => {
    const tool = echo(["{a}", "{n}"], {
      a: { enum: ["api", "web"], description: "Which" },
      n: { type: "integer", minimum: 1, default: 3 },
    });
    expect(jsonSchemaOf(tool)).toMatchObject({
      properties: { a: { type: "string", enum: ["api", "web"], description: "Which" }, n: { minimum: 1, default: 3 } },
      required: ["a"],
      additionalProperties: false,
    });
  });
});

describe("the table", () => {
  it("makes a write tool unless it says otherwise", () => {
    expect(script("", { timeout: "2m", run_on: "db" })).toMatchObject({
      effect: "write",
      timeoutMs: 120_000,
      runOn: "db",
    });
  });

  it.each([
    [{ command: "ls -l" }, "must be a list"],
    [{ command: [] }, "must start with the program"],
    [{ command: ["{name}"], parameters: { name: {} } }, "program cannot be a placeholder"],
    [{ command: ["ls", "{nmae}"], parameters: { name: {} } }, "did you mean {name}"],
    [{ command: ["ls", "${name}"], parameters: { name: {} } }, "did you mean {name}"],
    [{ parameters: { a: { pattern: "(", default: "x" } } }, "valid regular expression"],
    [{ parameters: { a: { type: "integer", enum: ["1"] } } }, "only values of type integer"],
    [{ parameters: { a: { enum: ["x"], default: "y" } } }, "own rules"],
    [{ parameters: { a: { minimum: 1 } } }, "applies only to"],
    [{ pass_variables: ["DUTYROOM_ADMIN_TOKEN"] }, "never passed"],
  ])("refuses %j", (table, message) => {
    expect(() => script("", table)).toThrow(message);
  });
});

describe("running", () => {
  it("gives the command only the variables meant for it", async () => {
    vi.stubEnv("OPENAI_API_KEY", "private").stubEnv("KUBECONFIG", "/k");
    onTestFinished(() => void vi.unstubAllEnvs());
    const table = { env: { A: "a" }, secrets: { B: "b" }, pass_variables: ["KUBECONFIG"], cwd: "/" };
    expect(await printed(script('echo "$A $B $KUBECONFIG $(pwd) [$OPENAI_API_KEY]"', table))).toBe("a b /k / []");
  });

  it("takes silence as empty from a read, and as success from a write", async () => {
    expect(await run(script("true", { effect: "read" }))).toEqual({ status: "empty", searched: "sh -c true" });
    expect(await printed(script("true"))).toBe("The command succeeded.");
  });

  it("reports a failure with its code and the end of stderr", async () => {
    const { status, reason } = await run(script("seq 1000 >&2; exit 3"));
    expect(status).toBe("failed");
    expect(reason).toMatch(/exited with code 3\.\n981\n.*\n1000$/s);
  });

  it("says how much of a long output was left out", async () => {
    expect((await run(script("seq 2200000"))).evidence.partial).toContain("last 488896 bytes");
  });

  it("says that a program is missing", async () => {
    const outcome = await run(declare({ command: ["no-such-program"] }));
    expect(outcome).toEqual({ status: "failed", reason: expect.stringContaining("no-such-program was not found") });
  });
});
