import { expect, it } from "vitest";
import { describeInBrowser, openConsole, PHONE } from "../support/browser.ts";
import { startDutyroom } from "../support/dutyroom.ts";
import scene, { held } from "./scenes/board.ts";

describeInBrowser("the board in the console", () => {
  it("draws a team at work on a phone, with its evidence, and follows it to the end", async () => {
    const room = await startDutyroom(scene.plan());
    const views = await scene.fill(room);
    const page = await openConsole(room, "/board", PHONE);
    const open = (task: string) => page.getByRole("link", { name: new RegExp(`^${task}`) }).click();
    const dialog = () => page.getByRole("dialog").innerText();
    await page.shows(/Why is checkout slow\?.*traces\s+Running.*part of errors.*2 of 5 done/s);
    const drawn = () =>
      page.locator("path[data-edge][d]").evaluateAll((paths) => paths.map((path) => path.dataset.edge));
    await expect
      .poll(drawn)
      .toEqual(["memory → review", "errors → review", "deploys → summary", "review → summary", "errors → traces"]);
    await page.expectAccessible();

    await open("memory");
    await expect.poll(dialog).toMatch(/metrics, asked by sre.*memory to spare \[E1\].*\[E1\] host_memory\s+Query/s);
    await page.press("Close");
    await open("summary");
    await page.press("Cancel the task");
    await expect.poll(dialog).toContain("Cancelled by admin.");
    await page.press("Close");

    held.logs.open();
    await page.shows(/4 of 5 done.*review\s+Done.*It waits 4 s for a connection/s);
    await page.getByRole("link", { name: "Replay" }).click();
    await page.shows(/metrics\s+host_memory/);

    await page.goto("/settings/tools/read_evidence");
    for (const [numbers, answer] of Object.entries({
      "[7,": "numbers must be JSON",
      "[7, 8]": /evidence \[E7.*E8\]/,
    })) {
      await page.getByLabel("numbers").fill(numbers);
      await page.press("Run");
      await page.shows(answer);
    }

    const { key } = await room.api("/api/keys", { name: "outsider", role: "operator" });
    expect((await room.api("/api/teams", undefined, key)).items).toEqual([]);
    for (const path of [views.team.replace("/board", "/api/teams"), "/api/board/1/evidence"])
      expect((await room.get(path, key)).status).toBe(404);
  });
});
