import { expect, it, vi } from "vitest";
import { z } from "zod";
import { defineTool } from "../../core/tools/tool.ts";
import { TOOL_STAGES } from "./contribution.ts";
import { Toolbox } from "./toolbox.ts";

const agent = { name: "sre", settings: { tools: ["*"] } };

const toolNamed = (name: string) =>
  defineTool({
    ...{ name, description: name, effect: "read", parameters: z.object({}) },
    run: vi.fn(async () => ({ status: "empty", searched: name })),
  });

function toolboxOf(features) {
  const toolbox = new Toolbox({ redact: (value) => value, telemetry: { report() {} } });
  toolbox.add(features);
  return toolbox;
}

const callOf = (tool) => ({ tool, agent, args: {}, session: { id: "s", key: "s" }, signal: AbortSignal.any([]) });

function featuresWith(stages: readonly string[], passed: string[] = []) {
  const noting = (name: string) => (call, next) => {
    passed.push(name);
    return next(call);
  };
  return stages.map((name) => ({ stages: { [name]: noting(name) } }));
}

it("takes a call through the stages in their own order, whatever the order of the features", async () => {
  const passed: string[] = [];
  const outcome = await toolboxOf(featuresWith(TOOL_STAGES.toReversed(), passed)).call(callOf(toolNamed("look")));
  expect(outcome.status).toBe("empty");
  expect(passed).toEqual(["keepLargeResults", "audit", "hooks", "askersRights", "decide", "breakers", "place"]);
});

it("runs no tool while a stage is missing", async () => {
  const [toolbox, tool] = [toolboxOf(featuresWith(TOOL_STAGES.filter((name) => name !== "decide"))), toolNamed("look")];
  await expect(async () => toolbox.call(callOf(tool))).rejects.toThrow("No feature gives the tool stage decide.");
  expect(tool.run).not.toHaveBeenCalled();
});

it("gives the same list of tools until a source's change, and lets the earlier of two keep a name", async () => {
  const [own, found, replaced] = [toolNamed("look"), toolNamed("found"), toolNamed("found")];
  const discovered = [toolNamed("look"), found];
  const toolbox = toolboxOf([{ toolsFor: () => [...discovered] }, { tools: [own] }]);
  const first = await toolbox.toolsOf(agent);
  expect(first).toEqual([own, found]);
  expect(await toolbox.toolsOf(agent)).toBe(first);
  discovered[1] = replaced;
  expect((await toolbox.toolsOf(agent))[1]).toBe(replaced);
});
