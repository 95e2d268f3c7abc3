import { expect, it } from "vitest";
import { alert, alertSourceToml, fire, policiesToml, timelineOf } from "../../support/alerts.ts";
import { install, usersOf } from "../../support/dutyroom.ts";
import { startPhones } from "../../support/paging.ts";
import { serve } from "../../support/program.ts";
import { describeInBothModes } from "../../support/stores.ts";

const PATIENCE = { timeout: 100_000 };

describeInBothModes("a page through kill -9", (mode) => {
  it("climbs from chat to a call and is acknowledged there, with nothing sent twice", {
    timeout: 360_000,
  }, async () => {
    const { twilio, plan } = await startPhones();
    const toml = `${plan.toml}${policiesToml("alice")}step = "1h"
      ${alertSourceToml(["hook:ops"], 'investigate = false\nescalation = "alice"')}
      [paging_rules.alice]\ncritical = ["chat", "sms after 3s", "call after 6s"]`;
    const installation = await install({ ...plan, mode, toml });
    const start = () => serve(["--config", installation.writeConfig()], installation.env);
    let server = await start();
    const users = usersOf(installation, () => server.url);
    async function killOnce(happened: () => unknown[]) {
      await expect.poll(happened, PATIENCE).not.toEqual([]);
      await server.kill();
      server = await start();
    }

    await fire(users, alert("DiskFull"));
    await killOnce(() => users.seenIn("@alice"));
    await killOnce(() => twilio.messages);
    // The call is placed, and the process dies before it hears so.
    twilio.loseNextAnswer("hang");
    await killOnce(() => twilio.calls);
    await twilio.calls[0].answer("1");

    const incident = () => users.api("/api/incidents/1");
    await expect.poll(incident, PATIENCE).toMatchObject({ status: "acknowledged", acknowledgedBy: "alice" });
    await expect.poll(async () => (await users.api("/api/escalations")).items[0].running, PATIENCE).toEqual([]);
    expect([twilio.messages.length, twilio.calls.length]).toEqual([1, 1]);
    expect((await timelineOf(users)).join("\n")).toMatch(/messaged alice.*texted alice.*called alice.*acknowledged/s);
  });
});
