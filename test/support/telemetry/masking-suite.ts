import { describe, expect, it } from "vitest";
import { KEY_BODY, KEY_LINES, keyPartsIn } from "../secrets.ts";
import { toolsOver } from "../tools-over.ts";
import { NOW } from "./log-suite.ts";

const START_MS = NOW - 600_000;

/** How every log store keeps secrets. `open` gives the table of a store that holds these lines, oldest first. */
export function maskingSuite(open) {
  async function holding(messages, stepMs = 100) {
    const lines = messages.map((message, n) => ({
      timeMs: START_MS + n * stepMs,
      service: "cart",
      level: "ERROR",
      message,
    }));
    return toolsOver({ logs: await open(lines) }, NOW);
  }

  describe("secrets in a log", () => {
    it.each([
      "\u001b[36mpassword \u001b[0m=hunter2A",
      JSON.stringify({ msg: "\u001b[36mpassword\u001b[0m=hunter2A" }),
      "pass\u200bword=hunter2A",
    ])("masks %j in every tool", async (message) => {
      const call = await holding([message]);
      for (const tool of ["log_search", "log_patterns", "log_new_patterns"]) {
        const said = JSON.stringify(await call(tool));
        expect(said).toContain("[redacted]");
        expect(said).not.toMatch(/hunter2A|u001b/);
      }
    });

    it.each([
      ["once", 1, 0],
      ["in more lines than a page holds", 1500, 0],
      ["in more lines than are read at a time", 8500, 0],
      ["after a line that shows both guesses", 1500, 1],
      ["after too many such lines to count", 300, 1200],
    ])("answers a right guess at a password logged %s as it does a wrong one", async (_how, hidden, shown) => {
      const lines = [...Array(shown).fill("tried hunter2A hunter2B"), ...Array(hidden).fill("password=hunter2A")];
      const call = await holding(lines, 10);
      for (const [tool, level] of [["log_search"], ["log_search", "error"], ["log_patterns"]]) {
        const answerTo = async (text) => JSON.stringify(await call(tool, { text, level })).replace(/hunter2[AB]/g, "?");
        expect(await answerTo("hunter2A")).toBe(await answerTo("hunter2B"));
      }
      expect((await call("log_search", { text: "hunter2A" })).status).toBe(shown ? "ok" : "empty");
    });

    it("finds every line that shows the text, however many newer ones hold it in a secret", async () => {
      const lines = Array.from({ length: 9000 }, (_, n) => (n % 1000 === 0 ? "zebra crossing" : "password=zebra1"));
      const { evidence } = await (await holding(lines, 10))("log_search", { text: "zebra" });
      expect(evidence.text).toMatch(/^9 log lines matched/);
    });

    it("finds a line by the words around its secret", async () => {
      const { evidence } = await (await holding(["login failed password=hunter2A"]))("log_search", { text: "failed" });
      expect(evidence.text).toMatch(/^1 log line matched.\n.*login failed password=\[redacted\]$/);
    });

    it("masks a key whose lines are entries of their own, whichever of them a period holds", async () => {
      const call = await holding([...KEY_LINES.map((line) => `loaded: ${line}`), "ready"], 1000);
      const at = (line) => new Date(START_MS + line * 1000).toISOString();
      const last = KEY_BODY.length;
      for (const period of [{}, { since: at(5), until: at(6) }, { since: at(last), until: at(last + 1) }]) {
        for (const tool of ["log_search", "log_patterns"]) {
          const outcome = await call(tool, period);
          expect(outcome.status).toBe("ok");
          expect(keyPartsIn(JSON.stringify(outcome))).toEqual([]);
        }
      }
      for (const line of [KEY_BODY[7], KEY_BODY.at(-1)]) {
        expect((await call("log_search", { text: line.slice(2, 14) })).status).toBe("empty");
      }
    });

    it("keeps an id that looks like a key's last line where no key was written", async () => {
      const id = KEY_BODY.at(-1);
      const { evidence } = await (await holding([`served ${id}`]))("log_search", { text: id });
      expect(evidence.text).toContain(`served ${id}`);
    });
  });
}
