import { expect, it } from "vitest";
import { describeInBrowser, openConsole } from "../support/browser.ts";
import { startDutyroom } from "../support/dutyroom.ts";
import scene from "./scenes/usage.ts";

describeInBrowser("usage in the console", () => {
  it("adds up the spending, warns of a budget, and times the responses", async () => {
    const room = await startDutyroom(scene.plan());
    const page = await openConsole(room, (await scene.fill(room)).spending);
    await page.shows(/Cost\s+\$36\.49.*Alerts' investigations\s+77%\s+\$28\.00.*bob.*\$5\.60.*alice.*\$0\.09/s);
    await expect.poll(() => page.locator("[role=img] canvas").count()).toBe(3);
    await page.expectAccessible();
    await page.getByLabel("Group by").selectOption("schedule");
    await page.shows(/morning\s+8%\s+\$2\.80/);
    await page.getByLabel("Period").selectOption("7");
    await page.shows(/^(?!.*\$36\.49).*Model calls/s);

    await page.getByRole("link", { name: "Budgets" }).click();
    await page.shows(/People, keys and schedules/);
    await room.ask("And now?", { user: "bob", chat: "other" });
    await page.shows(/bob Nearly spent\s+\$0\.09\d* \/ \$0\.10/);

    await page.getByRole("link", { name: "Response times" }).click();
    await page.shows(/Time to acknowledge\s+5m.*Time to resolve\s+25m.*checkout\s+2\s+5m/s);
  });

  it("marks what was spent on a model with no known price as an estimate", async () => {
    const room = await startDutyroom({ script: scene.plan().script });
    await room.ask("How is checkout?");
    const page = await openConsole(room, "/usage");
    await page.shows(/Cost\s+≈ \$0\.15.*1 with estimated tokens or price/s);
    await page.getByRole("link", { name: "Budgets" }).click();
    await page.shows(/Everything\s+≈ \$0\.15/);
  });
});
