import { eq } from "drizzle-orm";
import { expect, it } from "vitest";
import { auditLog } from "../../core/audit/tables.ts";
import { describeInBrowser, openConsole } from "../support/browser.ts";
import { startDutyroom } from "../support/dutyroom.ts";
import scene from "./scenes/settings.ts";

describeInBrowser("the settings", () => {
  it("let an admin mend deliveries, try sources and tools, and manage access", async () => {
    const room = await startDutyroom(scene.plan());
    await scene.fill(room);
    const page = await openConsole(room, "/settings/channels");
    const go = (name: string) => page.locator("main").getByRole("link", { name, exact: true }).click();
    const pressIn = (row: string, name: string) =>
      page.getByRole("row", { name: row }).getByRole("button", { name }).click();

    await page.shows(/TELEGRAM_BOT_TOKEN.*hook:payments.*Failed.*400/s);
    await page.press("Send again");
    await page.shows("No delivery has failed");
    await expect.poll(() => room.seenIn("payments").length).toBe(2);
    await page.press("Check");
    await page.shows(/Check passed|Cannot be checked/);
    await page.press("Send a test");
    await page.getByLabel("Chat").fill("ops");
    await page.press("Send a test");
    await page.shows("Test message to hook:ops Delivered");

    await go("Sources");
    await page.shows(/\[sources\.metrics\].*PROM_TOKEN/s);
    for (const source of ["checkout", "billing"]) await pressIn(source, "Check");
    await page.shows(/checkout.*Check passed.*billing.*Check failed.*billing\.log/s);
    await pressIn("alertmanager", "Send a test alert");
    await page.getByRole("dialog").getByRole("button", { name: "Send a test alert" }).click();
    await room.heard(({ text }) => text.includes("DutyroomTest"));

    await go("Tools");
    await page.getByLabel("Search tools").fill("queue");
    await expect.poll(() => page.locator("tbody tr").count()).toBe(2);
    await go("queue_depth");
    await page.getByRole("textbox", { name: "queue" }).fill("<b>emails</b>");
    await page.getByLabel("region").selectOption("us");
    for (const [minutes, answer] of [
      ["soon", "minutes must be a number"],
      ["61", /60.*at minutes/s],
      ["", "<b>emails</b> in us: 412 jobs in the last 5 minutes"],
    ]) {
      await page.getByLabel("minutes").fill(minutes);
      await page.press("Run");
      await page.shows(answer);
    }
    await page.expectAccessible();
    await go("Tools");
    await go("recent_changes");
    await page.getByLabel("services").fill("mail\n\n cart \n");
    await page.press("Run");
    await page.shows(/Result.*mail, cart/s);
    await go("Tools");
    await go("drain_queue");
    await page.press("Run");
    await page.shows("Waits for approval");

    await go("Tools");
    await go("People");
    await pressIn("U771", "Dismiss");
    await expect.poll(() => page.getByRole("row", { name: "U771" }).count()).toBe(0);
    await page.press("Grant");
    await page.getByRole("combobox", { name: "Role" }).selectOption("operator");
    await page.press("Grant");
    await page.shows(/Nobody is waiting.*hook:U024\s+Operator/s);
    await room.ask("hello", { user: "U900", chat: "@U900" });
    await page.shows("hook:U900");

    await go("Keys");
    await page.press("Make a key");
    await page.getByLabel("Name").fill("night shift");
    await page.getByLabel("Requests a minute").fill("300");
    await page.press("Make a key");
    const key = await page.getByLabel("The key for night shift").inputValue();
    expect(await room.api("/api/me", undefined, key)).toMatchObject({
      ...{ role: "viewer", requestsPerMinute: 300, expiresAt: expect.any(String) },
    });
    await page.press("I have stored it");
    await expect.poll(() => page.content()).not.toContain(key);

    const viewer = await openConsole(room, "/settings/channels", { key });
    await viewer.shows(/^Channels\s+Sources\s+Tools\s+Channels.*hook webhook/s);
    expect(await viewer.locator("main").getByRole("button").count()).toBe(0);
    await viewer.close();
    await pressIn("night shift", "Revoke");
    await page.press("Revoke");
    await page.shows(/night shift\s+Viewer\s+Revoked/);
    expect((await room.get("/api/me", key)).status).toBe(401);

    await go("Audit");
    await page.getByRole("searchbox").fill("NIGHT shift");
    await expect
      .poll(() => page.locator("summary code").allInnerTexts())
      .toEqual(["key.revoked", "console.signed_in", "key.created"]);
    await page.press("Verify the log");
    await page.shows("The log is intact");
    await room.app.runtime.db.delete(auditLog).where(eq(auditLog.seq, 2));
    await page.press("Verify the log");
    await page.shows("Entry 2 is missing");
  });
});
