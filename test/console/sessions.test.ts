import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { transact } from "../../core/runtime/runtime.ts";
import { describeInBrowser, openConsole } from "../support/browser.ts";
import { startDutyroom } from "../support/dutyroom.ts";
import scene from "./scenes/sessions.ts";

describeInBrowser("sessions in the console", () => {
  it("are found, replayed call by call, followed live and downloaded", async () => {
    const room = await startDutyroom(scene.plan());
    const views = await scene.fill(room);
    const page = await openConsole(room, "/sessions?kind=incident");
    const follow = (name: string | RegExp) => page.getByRole("link", { name }).first().click();
    await page.shows("CheckoutErrors");
    expect(await page.locator("tbody tr").count()).toBe(1);

    await page.goto("/sessions/search?q=pool");
    await follow(/runbooks\/checkout.md/);
    await page.shows(/Slow payments\s+When checkout is slow/);
    await follow("Search");
    await page.getByRole("searchbox").fill("slow since");
    await page.locator("mark", { hasText: "since" }).waitFor();
    await follow("alice");
    await page.shows(/\$0\.0300.*4,000 in, 200 out\s+\$0\.0150\s+[\d.]+ ?m?s.*Memory is not the cause/s);
    await page.press(/host_memory/);
    await page.shows("Query");
    await page.expectAccessible();

    await room.ask("<img src=x> and now?");
    await page.shows(/<img src=x> and now\?.*Nothing on this host/s);
    await page.getByLabel("Steps to show").selectOption("problems");
    await page.shows(/Replay(?!.*host_memory).*read_result\s+Failed/s);
    const [download] = await Promise.all([page.waitForEvent("download"), follow("Download the mirror")]);
    expect(readFileSync(await download.path(), "utf8")).toContain('"text":"Why is checkout slow since the deploy?"');

    const id = views.replay.replace("/sessions/", "");
    await transact(room.app.runtime, async (tx) => {
      for (let n = 1; n <= 250; n++)
        tx.record(id, { type: "model.failed", runId: id, profile: "main", error: `Outage ${n}.` });
    });
    await follow("Latest");
    await page.shows(/^(?!.*Outage 150\.).*Outage 151\..*Outage 250\./s);
    await follow("Earlier");
    await page.shows(/^(?!.*Outage 151\.).*Outage 51\..*Outage 150\./s);
    await follow("First");
    await page.shows(/read_result.*Outage 99\./s);
    await follow("Later");
    await page.shows(/Outage 100\..*Outage 199\./s);

    await follow("Latest");
    await page.shows("Outage 250.");
    await page.getByLabel("Steps to show").selectOption("");
    await room.say("Keep watching");
    await expect.poll(() => room.model.requests.at(-1)?.lastUserText).toContain("Keep watching");
    await page.press("Stop");
    await page.shows(/Run ended\s+Cancelled/);
  });
});
