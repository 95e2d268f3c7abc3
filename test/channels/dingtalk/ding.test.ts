import { describe, expect, it } from "vitest";
import type { Summons } from "../../../core/chat/notifier.ts";
import { failureOf, page } from "../../notifiers/rig.ts";
import { need, startRig } from "../contract/rig.ts";
import { startDingtalkEmulator } from "./emulator.ts";

async function start() {
  const { channel, alice, signal, emulator } = await startRig(startDingtalkEmulator, { connect: false });
  const urge = (more: Partial<Summons> = {}) =>
    need(channel.urge, "urge")(page({ way: "call", address: alice }, more), signal);
  return { ...emulator, ding: emulator.org.ding, alice, urge };
}

describe("DingTalk's DING", () => {
  it("rings with the title in the app, by SMS and by phone", async () => {
    const { urge, ding, alice } = await start();
    for (const way of ["push", "sms", "call"] as const) await urge({ way });
    expect(ding.rung).toEqual(
      [1, 2, 3].map((remindType) => ({ remindType, user: alice, content: "#12 Checkout is down" })),
    );
  });

  it("has failed for a user whom DingTalk lists as failed, and is unknown when the answer is lost", async () => {
    const { urge, answerNext } = await start();
    expect((await failureOf(urge({ address: "stranger" }))).fault).toBe("rejected");
    answerNext("/v1.0/robot/ding/send", "cut");
    expect((await failureOf(urge())).fault).toBe("unknown");
  });

  it("names the spent quota and the missing edition, and does not blame the credentials", async () => {
    const { urge, ding } = await start();
    ding.paidLeft = 0;
    expect((await failureOf(urge())).fault).toBe("quota");
    ding.permitted = false;
    const message = expect.stringMatching(/paid edition.*Premium\.Ding\.Write/);
    expect(await failureOf(urge({ way: "push" }))).toMatchObject({ fault: "rejected", message });
  });
});
