import { expect, it } from "vitest";
import { restartTool } from "../../support/approvals.ts";
import { startDutyroom } from "../../support/dutyroom.ts";

const SCALE = `[tools.restart_pods]\ndescription = "Roll"\ncommand = ["echo", "{namespace}"]\nparameters = { namespace = {} }\n`;

async function restartUnder(decision: string, tools: string[], args: string, mode = "yolo") {
  const tool = restartTool();
  const policy = `[policies.db]\ndecision = "${decision}"\ntools = ${JSON.stringify(tools)}\nargs = { ${args} }`;
  const room = await startDutyroom({ toml: `${tool.toml}${SCALE}[approvals]\nmode = "${mode}"\n${policy}` });
  const { text } = await room.ask("/run restart name=db1");
  return { text, runs: tool.runs(), log: JSON.stringify(room.logs) };
}

it.each([
  [["restart"], "nmae"],
  [["restart*"], "service"],
  [["*"], "nmae"],
])("denies what a rule on %j would have let through for its argument %s", async (tools, name) => {
  const { text, runs, log } = await restartUnder("deny", tools, `${name} = "db*"`);
  expect(text).toContain(`None of its tools takes the argument "${name}"`);
  expect(log).toContain("[policies.db] holds for any value");
  expect(runs).toEqual([]);
});

it.each([
  ["ask", "yolo"],
  ["allow", "auto_safe"],
])("asks where an %s rule's argument is misspelt", async (decision, mode) => {
  const { text, runs } = await restartUnder(decision, ["restart"], 'nmae = "db*"', mode);
  expect([text.includes("/approve"), runs]).toEqual([true, []]);
});

it.each([
  ["another of its tools takes", ["restart*"], 'namespace = "*"'],
  ["a tool that is not there may take", ["restart", "drain"], 'node = "*"'],
  ["any tool may take", ["*"], 'tenant = "*"'],
  ["does not fit, beside a misspelt one", ["restart"], 'name = "api", copeis = "0"'],
])("denies nothing for an argument that %s", async (_what, tools, args) => {
  expect((await restartUnder("deny", tools, args)).runs).toEqual(["db1"]);
});
