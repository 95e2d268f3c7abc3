import { expect } from "vitest";
import type { Scene } from "./scene.ts";

const toml = `
[rooms.payments]
chats = ["hook:payments"]

[schedules.weekly-review]
cron = "0 16 * * FRI"
timezone = "Pacific/Auckland"
playbook = "incidents"
deliver_to = ["room:payments"]
`;

export default {
  plan: () => ({
    toml,
    script: () => "Pull request 412 is **approved**, and not merged yet.",
    profile: "prices = { input = 3, output = 15 }",
  }),
  async fill(room) {
    await expect.poll(async () => (await room.get("/api/schedules/weekly-review")).status).toBe(200);
    room.receiver.respond = ({ chat }) => (chat === "archived" ? 400 : 200);
    const prompt = "Has pull request 412 of shop/api been reviewed or merged?";
    const { id } = await room.api("/api/schedules", {
      name: "release",
      every: "6h",
      prompt,
      deliverTo: ["hook:ops", "hook:archived"],
    });
    await room.api("/api/schedules/weekly-review/pause", {});
    const run = await room.api("/api/schedules/release/run", {});
    await room.heard(({ chat }) => chat === "archived");
    await room.settle();
    return {
      list: "/schedules",
      one: `/schedules/${id}`,
      run: { path: `/schedules/${id}?run=${run.id}`, act: (page) => page.getByRole("dialog").waitFor() },
      new: "/schedules/new",
      reports: "/schedules/reports",
    };
  },
} satisfies Scene;
