import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { ALERT_SECRET, alert, fire } from "../support/alerts.ts";
import { describeInBrowser, openConsole, PHONE } from "../support/browser.ts";
import { startDutyroom } from "../support/dutyroom.ts";
import { describeWith } from "../support/servers.ts";
import scene, { breakPayments } from "./scenes/incidents.ts";

const HOSTILE = '<img src="https://evil.example/a.png"> ![b](https://evil.example/b.png) <b>bold</b>';

describeWith(["prometheus"], "with metrics to read", () =>
  describeInBrowser("the console's incidents", () => {
    it("take an operator from a new alert to its review, and let a viewer only read", async () => {
      const room = await startDutyroom(await scene.plan());
      const page = await openConsole(room, "/incidents");
      const fill = (label: string, text: string) =>
        page.getByRole("dialog").getByLabel(label, { exact: true }).fill(text);
      const open = (name: string) => page.locator("main").getByRole("link", { name, exact: true }).click();
      async function submit() {
        await page.locator("[role=dialog] [type=submit]").click();
        await page.getByRole("dialog").waitFor({ state: "detached" });
      }
      await page.shows("No incidents yet");

      const id = await breakPayments(room);
      await page.shows("18% of checkout requests fail");
      await page.getByLabel("Status").selectOption("Open");
      await page.getByLabel("Severity").selectOption("Critical");
      await page.waitForURL("/incidents?status=open&severity=critical");
      await expect.poll(() => page.locator("tbody tr").count()).toBe(1);

      // The only chat is a webhook, which takes no pictures.
      await page.locator("tbody a").click();
      await page.shows(
        /Likely cause\s+payments · deploy\s*(High|Medium) confidence.*Roll back to v2\.14\.2.*Evidence/s,
      );
      await page.locator("[role=img] canvas").waitFor();
      await page.shows(/Seen before.*Cause: A release retried declined cards\s+Fix: Rolled back/s);
      await page.shows(/Timeline.*Change.*v2\.15\.0.*hook:payments-oncall/s);
      const citation = page.locator(".markdown a:visible", { hasText: /^E\d+$/ }).first();
      await citation.click();
      await page.locator(`#${await citation.innerText()}[open]`).waitFor();
      await page.expectAccessible();

      await page.press("Acknowledge");
      await room.heard(({ text }) => text.includes(`acknowledged #${id}`));
      await page.press("Wrong");
      await page.shows("Marked wrong");
      await page.press("Right");
      await page.shows("Cause, confirmed by admin");
      await page.press("Record the cause");
      await fill("Cause", "The new pool was too small");
      await fill("Evidence that showed it", "E1, E2");
      await submit();
      await page.shows(/The new pool was too small\s*E1\s*E2/);
      await page.press("Assign");
      await fill("To", "Bob");
      await submit();
      await page.shows(/Assignee\s+bob/);
      await page.press("Silence");
      await submit();
      await page.press("Unsilence");
      await page.getByRole("button", { name: "Silence", exact: true }).waitFor();
      await page.press("Add a note");
      await fill("Note", HOSTILE);
      await submit();
      await page.shows(HOSTILE);
      await page.press("Resolve");
      await submit();
      expect((await room.api(`/api/incidents/${id}`)).resolvedBy).toBe("admin");
      const [review] = await Promise.all([page.waitForEvent("download"), page.press("Export the review")]);
      expect(readFileSync(await review.path(), "utf8")).toMatch(/HighErrorRate.*v2\.15\.0/s);

      await open("Incidents");
      await open("Rotas");
      await page.press("Add an override");
      await fill("Who", "rooot");
      await fill("Until", new Date(Date.now() + 86_400_000).toISOString().slice(0, 16));
      await page.press("Add an override");
      await expect.poll(() => page.getByRole("dialog").innerText()).toMatch(/"rooot" cannot be paged.*root/);
      await fill("Who", "root");
      await submit();
      await page.shows(/On call now\s+root/);

      await open("Silences");
      await page.press("Plan maintenance");
      await fill("Matchers", 'service="mail"\n\nenv=prod');
      await submit();
      await page.shows('service="mail", env="prod"');
      await page.press("Plan maintenance");
      await fill("Matchers", 'severity="critical"');
      await expect.poll(() => page.getByRole("dialog").innerText()).toContain("every alert of a severity");
      await fill("Matchers", 'region="prod-eu", team!="db"');
      await page.getByRole("dialog").getByLabel("Silence all this").check();
      expect(await page.getByRole("dialog").innerText()).toMatch(/very broad.*would have covered no alert/s);
      await submit();
      const broad = page.getByRole("row").filter({ hasText: 'region="prod-eu", team!="db"' });
      await broad.getByRole("button", { name: "End" }).click();
      await broad.waitFor({ state: "detached" });

      await room.post("/alerts/am", HOSTILE, ALERT_SECRET);
      for (let more = 0; more < 25; more++) await room.post("/alerts/am", "{", ALERT_SECRET);
      await open("Raw deliveries");
      await page.press("Show more");
      await page.locator("summary", { hasText: "Unreadable" }).nth(25).click();
      await page.shows(HOSTILE);

      const annotations = { summary: HOSTILE, description: HOSTILE, runbook_url: "javascript:alert(1)" };
      await fire(room, alert("Odd", { service: "checkout" }, { annotations }));
      await room.heard(({ text }) => text.includes(`#${id + 1} Odd`));
      const { key } = await room.api("/api/keys", { name: "wall", role: "viewer" });
      const viewer = await openConsole(room, `/incidents/${id + 1}`, { key, ...PHONE });
      await viewer.shows(/payments · deploy/);
      await viewer.shows(HOSTILE);
      await viewer.loaded();
      expect(await viewer.locator("main img, main b, main a[href^=javascript]").count()).toBe(0);
      expect(await viewer.locator("main button").allInnerTexts()).toEqual(["Export the review"]);
      for (const [path, shown] of Object.entries({ "/rotas": "root", "/silences": "mail" })) {
        await viewer.goto(path);
        await viewer.shows(shown);
        expect(await viewer.locator("main button").count()).toBe(0);
      }

      await page.goto("/rotas");
      await page.press("Remove");
      await page.shows("Nobody is standing in");
      await open("Silences");
      await page.press("End");
      await viewer.shows("Nothing is silenced");
    });
  }),
);
