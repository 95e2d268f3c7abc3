import { describe, expect, it } from "vitest";
import { directChat } from "../../../core/chat/address.ts";
import type { Summons } from "../../../core/chat/notifier.ts";
import { failureOf, page } from "../../notifiers/rig.ts";
import { need, outgoing, startRig } from "../contract/rig.ts";
import { startFeishuEmulator } from "./emulator.ts";

async function start() {
  const { channel, alice, bob, signal, emulator } = await startRig(startFeishuEmulator, { connect: false });
  const { ref: pageRef } = await channel.send({ chat: directChat(alice) }, outgoing("The page"), signal);
  const urge = (more: Partial<Summons> = {}) =>
    need(channel.urge, "urge")(page({ way: "call", address: alice }, { pageRef, ...more }), signal);
  return { ...emulator, ...emulator.tenant.urgent, alice, bob, pageRef, urge };
}

describe("Feishu's urgent messages", () => {
  it("ring about the page itself, in the app, by SMS and by phone", async () => {
    const { urge, rung, posts, alice, pageRef } = await start();
    for (const way of ["push", "sms", "call"] as const) await urge({ way });
    expect(rung).toEqual(["app", "sms", "phone"].map((by) => ({ by, ref: pageRef, user: alice })));
    expect(posts).toHaveLength(1);
  });

  it.each([undefined, "om_recalled"])("ring about a short message where the page is %s", async (pageRef) => {
    const { urge, rung, posts, alice } = await start();
    await urge({ pageRef, title: '#12 is down <at user_id="all">all</at>' });
    expect(posts[1]).toMatchObject({
      chat: directChat(alice),
      text: expect.stringContaining("#12 is down"),
      pinged: [],
    });
    expect(rung).toMatchObject([{ ref: posts[1].ref }]);
  });

  it("have surely not rung when the short message's answer is lost, and may have when their own is", async () => {
    const { urge, rung, failNextSend, server } = await start();
    failNextSend("lost_answer");
    expect([(await failureOf(urge({ pageRef: undefined }))).fault, rung]).toEqual(["unavailable", []]);
    server.answerNext(/urgent_phone/, "cut");
    expect((await failureOf(urge())).fault).toBe("unknown");
  });

  it("have failed for a user whom Feishu lists as invalid", async () => {
    const { urge, bob } = await start();
    expect((await failureOf(urge({ address: bob }))).fault).toBe("rejected");
  });

  it("name the missing scope or the spent quota, and still ring in the app", async () => {
    const { urge, rung, scopes, tenant } = await start();
    scopes.delete("im:message.urgent:phone");
    tenant.urgent.paidLeft = 0;
    expect(await failureOf(urge())).toMatchObject({
      fault: "rejected",
      message: expect.stringContaining("im:message.urgent:phone"),
    });
    expect((await failureOf(urge({ way: "sms" }))).fault).toBe("quota");
    await urge({ way: "push" });
    expect(rung).toMatchObject([{ by: "app" }]);
  });
});
