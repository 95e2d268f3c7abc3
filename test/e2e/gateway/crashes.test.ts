import { expect, it } from "vitest";
import { install, startDutyroom, usersOf } from "../../support/dutyroom.ts";
import { gate } from "../../support/gate.ts";
import { phonesPlan } from "../../support/phones.ts";
import { serve } from "../../support/program.ts";
import { describeInBothModes } from "../../support/stores.ts";

describeInBothModes("an SMS whose process is killed before the service has answered", (mode) => {
  it("is unknown, and never made again", async () => {
    const [{ plan, twilio }, store] = [await phonesPlan(), await mode.prepare()];
    const again = { ...plan, mode: { ...mode, prepare: async () => store } };
    const installation = await install(again);
    const server = await serve(["--config", installation.writeConfig()], installation.env);
    const answer = gate();
    const asked = twilio.server.holdNext(/Messages/, answer.opened);
    await usersOf(installation, () => server.url).say("/contact add phone:+15555550142", { chat: "@bob", user: "bob" });
    await asked;
    await server.kill();
    answer.open();

    const room = await startDutyroom(again);
    room.clock.advance("1m");
    await room.settle();
    expect(twilio.messages).toHaveLength(1);
    expect((await room.api("/api/deliveries?state=unknown")).items).toMatchObject([
      { way: "sms", error: "The process stopped while this was being sent." },
    ]);
    await twilio.messages[0].deliver();
    expect((await room.api("/api/people/bob/contacts")).items[0]).not.toHaveProperty("problem");
  });
});
