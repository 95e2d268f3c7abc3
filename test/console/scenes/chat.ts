import { restartTool } from "../../support/approvals.ts";
import type { Scene } from "./scene.ts";

const QUEUES = `[tools.queue_depth]
description = "How many messages wait in a queue"
command = ["echo", "mail: 18,204 waiting, 0 consumers"]
effect = "read"
parameters = { queue = { default = "mail" } }
`;

const BACKLOG = `The queue is growing because **nothing is reading it**.

| Queue | Waiting | Consumers |
| --- | --- | --- |
| \`mail\` | 18,204 | 0 |

Restarting \`mail-worker\` should bring its consumers back.`;

export default {
  plan: () => ({
    toml: QUEUES + restartTool().toml,
    script({ lastUserText, toolResults }) {
      if (lastUserText.includes("Restart it")) {
        const toolCalls = [{ name: "restart", args: { name: "mail-worker" } }];
        return toolResults.length > 0 ? "I have asked for approval to restart it." : { toolCalls };
      }
      return toolResults.length > 0 ? BACKLOG : { toolCalls: [{ name: "queue_depth", args: { queue: "mail" } }] };
    },
  }),
  async fill(room) {
    await room.api("/api/messages", { session: "yesterday", text: "How deep is the mail queue?" });
    await room.api("/api/messages", { session: "mail", text: "Why are order emails late?" });
    await room.api("/api/messages", { session: "mail", text: "Restart it, please." });
    return { empty: "/chat", conversation: "/chat?session=mail" };
  },
} satisfies Scene;
