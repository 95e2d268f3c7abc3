import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { alertSourceToml } from "../../support/alerts.ts";
import { tempDir } from "../../support/cleanup.ts";
import type { Scene } from "./scene.ts";

export default {
  plan() {
    const folder = tempDir();
    writeFileSync(join(folder, "checkout.log"), `${new Date().toISOString()} ERROR card declined\n`);
    return {
      hook: "monthly_quota = 5000",
      toml: `${alertSourceToml(["hook:ops"])}
        [change_sources.ci]
        type = "generic"
        secret = "a-change-secret"
        [channels.telegram]
        type = "telegram"
        token_env = "TELEGRAM_BOT_TOKEN"
        [sources.checkout]
        type = "log_files"
        paths = ['${folder}/checkout.log']
        [sources.billing]
        type = "log_files"
        paths = ['${folder}/billing.log']
        [sources.metrics]
        type = "prometheus"
        url = "https://prometheus.invalid"
        token_env = "PROM_TOKEN"
        [tools.queue_depth]
        description = "How many jobs wait in a queue"
        effect = "read"
        command = ["echo", "{queue} in {region}: 412 jobs in the last {minutes} minutes"]
        [tools.queue_depth.parameters]
        queue = { type = "string", description = "The queue's name" }
        region = { type = "string", enum = ["eu", "us"] }
        minutes = { type = "integer", minimum = 1, maximum = 60, default = 5 }
        [tools.drain_queue]
        description = "Drops every job that waits"
        command = ["echo", "drained"]`,
    };
  },
  async fill(room) {
    for (const user of ["U024", "U771"]) await room.ask("hello", { user, chat: `@${user}` });
    await room.ask("/grant hook:U107 operator", { user: "root" });
    await room.api("/api/keys", { name: "deploy pipeline", role: "operator", requestsPerMinute: 600 });
    const expiresAt = new Date(Date.now() + 30 * 86_400_000);
    await room.api("/api/keys", { name: "wall screen", role: "viewer", expiresAt });
    room.receiver.respond = ({ chat }) => (chat === "payments" ? 400 : 200);
    await room.api("/api/channels/hook/test", { chat: "payments" });
    await room.settle();
    room.receiver.respond = () => 200;
    return {
      channels: "/settings/channels",
      sources: {
        path: "/settings/sources",
        async act(page) {
          await page.press(/^(Check|检查)$/);
          await page.shows(/Check failed|检查失败/);
        },
      },
      tools: "/settings/tools",
      playground: {
        path: "/settings/tools/queue_depth",
        async act(page) {
          await page.getByLabel("queue").fill("emails");
          await page.getByLabel("region").selectOption("eu");
          await page.press(/^(Run|运行)$/);
          await page.shows("412 jobs");
        },
      },
      people: "/settings/people",
      keys: "/settings/keys",
      "new-key": {
        path: "/settings/keys",
        async act(page) {
          await page.press(/Make a key|新建密钥/);
          await page.getByRole("dialog").waitFor();
        },
      },
      audit: "/settings/audit",
    };
  },
} satisfies Scene;
