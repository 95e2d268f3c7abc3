import { folderOf, hookOn, manifest } from "../../support/plugins.ts";
import type { Scene } from "./scene.ts";

const OFFERS = [
  { name: "change-freeze", version: "1.0.0", description: "Refuses deploys in a freeze", source: "./change-freeze" },
  { name: "kafka", version: "2.1.0", description: "How to read consumer lag", source: "./kafka" },
  { name: "cost-report", description: "A weekly cloud bill", source: { source: "npm" } },
];

let market: string;

/** Puts a new release of change-freeze in the marketplace. */
export const release = (version: string, command: string) =>
  folderOf(
    {
      ...manifest("change-freeze", { version, description: "Refuses deploys in a freeze" }),
      "hooks/hooks.json": { hooks: { PreToolUse: hookOn(command, "k8s_rollback") } },
      "check.sh": `#!/bin/sh\n# Release ${version}\ntest ! -e "$1"\n`,
      "skills/freeze/SKILL.md":
        "---\nname: freeze\ndescription: When a deploy is refused\n---\nAsk the release owner.\n",
    },
    `${market}/change-freeze`,
  );

export default {
  plan() {
    market = folderOf({
      ".claude-plugin/marketplace.json": { name: "platform", plugins: OFFERS },
      "kafka/skills/lag/SKILL.md": "---\nname: lag\ndescription: When consumers fall behind\n---\nCompare offsets.\n",
    });
    release("1.0.0", "sh check.sh freeze.flag");
    return { toml: `[marketplaces.platform]\nfolder = '${market}'` };
  },
  async fill(room) {
    const { pending } = await room.api("/api/plugins", { source: "change-freeze@platform" });
    await room.api("/api/plugins/change-freeze/enable", { revision: pending.revision });
    release("1.1.0", "sh check.sh holidays.flag");
    await room.api("/api/plugins/change-freeze/update", {});
    return { list: "/learning/plugins", update: "/learning/plugins/change-freeze" };
  },
} satisfies Scene;
