import { alert, alertSourceToml, fire } from "../../support/alerts.ts";
import { restarter, restartTool } from "../../support/approvals.ts";
import type { Scene } from "./scene.ts";

const ROTA = '[rotas.platform]\npeople = ["alice", "bob"]\ntimezone = "UTC"\nstart = "2026-01-05"\n';

export default {
  plan: () => ({
    script: restarter,
    toml: alertSourceToml(["hook:ops"], "investigate = false") + ROTA + restartTool().toml,
  }),
  async fill(room) {
    await fire(
      room,
      alert("HighErrorRate", { service: "checkout" }, { annotations: { summary: "12% of requests fail" } }),
    );
    await fire(room, alert("DiskFillingUp", { service: "orders-db", severity: "warning" }));
    await room.ask("restart checkout");
    await room.settle();
    await room.api("/api/incidents/2/acknowledge", {});
    return {
      home: "/",
      approvals: "/approvals",
      "not-found": "/nowhere",
      palette: {
        path: "/",
        async act(page) {
          await page.keyboard.press("Control+k");
          await page.getByRole("menuitem", { name: /^#1/ }).waitFor();
        },
      },
    };
  },
} satisfies Scene;
