import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { tempDir } from "../../support/cleanup.ts";
import type { Script } from "../../support/scripted-model/script.ts";
import type { Scene } from "./scene.ts";

const RUNBOOK = `# Checkout\n\n## Slow payments\n\nWhen checkout is slow, look at the **connection pool** first.\n`;

const script: Script = ({ lastUserText, toolResults }) => {
  if (lastUserText.includes("Keep watching")) return { text: "Watching", cut: "stall" };
  if (!lastUserText.includes("slow")) return "Nothing on this host explains it. I would look at the last deploy.";
  const usage = { inputTokens: 4000, outputTokens: 200 };
  if (toolResults.length > 0) {
    return {
      usage,
      text: "**Memory is not the cause.** The host has room to spare.\n\n- Next, check the `payments` pool.",
    };
  }
  return { usage, toolCalls: [{ name: "host_memory" }, { name: "read_result", args: { id: "pool-stats" } }] };
};

export default {
  plan() {
    const folder = tempDir();
    writeFileSync(join(folder, "checkout.md"), RUNBOOK);
    const toml = `${alertSourceToml(["hook:alerts"])}[knowledge_bases.runbooks]\npath = '${folder}'`;
    return { script, toml, profile: "prices = { input = 3, output = 15 }" };
  },
  async fill(room) {
    await fire(room, alert("CheckoutErrors", { service: "checkout" }));
    await room.ask("昨晚的发布有问题吗？", { chat: "release", user: "bob" });
    await room.ask("Why is checkout slow since the deploy?");
    await room.settle();
    const idOf = async (kind: string) => (await room.api(`/api/sessions?kind=${kind}`)).items[0].id;
    const replay = `/sessions/${await idOf("chat")}`;
    return {
      list: "/sessions",
      search: "/sessions/search?q=checkout",
      document: "/sessions/documents/runbooks?file=checkout.md",
      replay,
      details: {
        path: `${replay}?only=calls`,
        act: (page) => page.getByLabel("Details").or(page.getByLabel("详情")).check(),
      },
      incident: `/sessions/${await idOf("incident")}`,
    };
  },
} satisfies Scene;
