import { expect, it } from "vitest";
import { z } from "zod";
import { createRedactor } from "../../core/redact/redact.ts";
import { defineTool } from "../../core/tools/tool.ts";
import { passwordAcross } from "../../test/support/secrets.ts";
import { fleetTool } from "./fleet.ts";

it("masks a password in a check's error before it shortens the error", async () => {
  const broken = defineTool({
    name: "check_cpu",
    description: "Fails",
    effect: "read",
    parameters: z.object({}),
    run: () => Promise.reject(new Error(passwordAcross(290))),
  });
  const [fleet] = fleetTool([{ name: "main", tools: [broken] }], async () => [], { now: () => new Date() });
  const { reason } = await fleet.run({}, { signal: new AbortController().signal, redact: createRedactor([]).redact });
  expect(reason).toContain("postgres://app:");
  expect(reason).not.toContain("hunter");
});
