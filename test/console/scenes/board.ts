import { expect } from "vitest";
import { tidyAfterTest } from "../../support/cleanup.ts";
import { gate } from "../../support/gate.ts";
import type { Script } from "../../support/scripted-model/script.ts";
import type { Scene } from "./scene.ts";

const task = (name: string, member: string, brief: string, ...after: string[]) => ({ name, member, brief, after });
const delegating = (...tasks: ReturnType<typeof task>[]) => ({ toolCalls: [{ name: "delegate", args: { tasks } }] });

const PLAN = [
  task("memory", "metrics", "See whether the host is short of memory."),
  task("errors", "logs", "Find errors that are new since 02:40."),
  task("deploys", "changes", "List what was released tonight."),
  task("review", "reviewer", "Weigh the reports against their evidence.", "memory", "errors"),
  task("summary", "summariser", "Write three lines for the person on call.", "review", "deploys"),
];

/** Holds the deepest task, so that the team is still at work. */
export const held = { logs: gate() };

const script: Script = async ({ turns, lastUserText, toolResults }) => {
  const isAsked = (words: string) => turns[0]?.text.slice(0, 150).includes(words);
  if (lastUserText.startsWith("[Your team's reports")) return "The payment pool has been full since release 2.14.";
  if (isAsked("short of memory"))
    return toolResults[0] ? "The host has memory to spare [E1]." : { toolCalls: [{ name: "host_memory" }] };
  if (isAsked("Find errors")) return toolResults[0] ?? delegating(task("traces", "logs", "Follow one slow request."));
  if (isAsked("Follow one")) return held.logs.opened.then(() => "It waits 4 s for a connection.");
  if (isAsked("released tonight")) return "Checkout **2.14** went out at 02:38.";
  if (isAsked("Weigh the") || isAsked("three lines")) return "The reports agree.";
  return toolResults[0] ?? delegating(...PLAN);
};

export default {
  plan: () => ({
    script,
    toml: `[agents.sre]\nmembers = ["metrics", "logs", "changes", "reviewer", "summariser"]\n[agents.logs]\nmembers = ["logs"]`,
  }),
  async fill(room) {
    held.logs = gate();
    tidyAfterTest(held.logs.open);
    await room.say("Why is checkout slow?");
    const states = async () => (await room.api("/api/board")).items.map(({ state }) => state).reverse();
    await expect.poll(states).toEqual(["done", "running", "done", "waiting", "waiting", "running"]);
    const team = `/board/${(await room.api("/api/teams")).items[0].id}`;
    return {
      list: "/board",
      team,
      task: { path: `${team}?task=1`, act: (page) => page.getByRole("dialog").waitFor() },
    };
  },
} satisfies Scene;
