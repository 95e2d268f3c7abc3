import { expect, it } from "vitest";
import { describeInBrowser, openConsole } from "../support/browser.ts";
import { startDutyroom } from "../support/dutyroom.ts";
import scene from "./scenes/schedules.ts";

describeInBrowser("schedules in the console", () => {
  it("are made with their times in words, edited, run, paused and deleted", async () => {
    const room = await startDutyroom(scene.plan());
    const views = await scene.fill(room);
    const page = await openConsole(room, views.run.path);
    const follow = (name: string | RegExp) => page.getByRole("link", { name }).last().click();
    const field = (label: string) => page.getByLabel(label, { exact: true });
    const dialog = () => page.getByRole("dialog").innerText();
    await expect.poll(dialog).toMatch(/Succeeded.*Not delivered\s+hook:archived.*is approved/s);
    room.receiver.respond = () => 200;
    await page.press("Send again");
    await expect.poll(dialog).toMatch(/Delivered\s+hook:archived/);

    await page.goto("/schedules/new");
    await field("Name").fill("disks");
    await field("Repeat").selectOption("cron");
    await field("Pattern").fill("0 9 31 2 *");
    await page.shows("names a date that never comes");
    await field("Repeat").selectOption("once");
    await field("Date and time").fill("2099-03-01T07:30");
    await field("Time zone").fill("Asia/Shanghai");
    await page.shows(/Once, 2099-03-01 07:30\s+Sun.*07:30/);
    await field("Prompt").fill("Check the disks");
    await field("Timeout").fill("5m");
    await field("Targets").fill("room:paymnts");
    await page.expectAccessible();
    await page.press("Create");
    await page.shows(/names nothing in the config.*payments/);
    await field("Targets").fill("");
    await field("Add one from the config").selectOption("room:payments");
    await page.press("Create");
    await page.shows(/Check the disks.*It has not run yet/s);

    await page.press("Pause");
    await page.shows("Paused by admin");
    await follow("Edit");
    await field("Repeat").selectOption("weekly");
    await field("Day").selectOption("Sunday");
    await field("Timeout").fill("");
    await page.shows(/At 09:00, only on Sunday\s+Sun/);
    await page.press("Save");
    await page.press("Run now");
    await page.shows(/run by admin\s+Succeeded\s+Delivered/);
    const saved = await room.api("/api/schedules/disks");
    expect(saved).toMatchObject({ cron: "0 9 * * 0", timezone: "Asia/Shanghai", deliverTo: ["room:payments"] });
    expect([saved.at, saved.timeout]).toEqual([undefined, undefined]);
    await page.press("Resume");
    await page.shows(/Active.*Next times\s+Sun/s);

    await follow("Past reports");
    await page.shows("Reports of disks");
    await page.locator("tbody a").click();
    await page.waitForURL(/\d\/reports\//);
    expect(await page.locator("body").innerText()).toContain("Pull request 412");

    await page.goto(`/schedules/${saved.id}`);
    await page.press("Delete");
    await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
    await page.shows(/^(?!.*disks).*Every 6 hours.*At 16:00, only on Friday/s);

    const { key } = await room.api("/api/keys", { name: "reader", role: "viewer" });
    const viewer = await openConsole(room, views.one, { key });
    await viewer.shows("Succeeded");
    expect(await viewer.locator("main button, main a[href$=edit]").count()).toBe(0);
  });
});
