import { expect, it } from "vitest";
import { INJECTED_WAIT_MS } from "../support/faults.ts";
import { eventually, need, outgoing, settle } from "./rig.ts";
import type { Suite } from "./suite.ts";

export function failureCases({ start, has, inbound, declared }: Suite): void {
  it("reports a rate limit and its wait, instead of waiting", async () => {
    const rig = await start();
    rig.emulator.failNextSend("rate_limit");
    const { fault, retryAfterMs } = await rig.failureOf(rig.send(outgoing("hello")));
    expect(fault).toBe("rate_limited");
    if (has("retryAfter")) expect(retryAfterMs).toBeCloseTo(INJECTED_WAIT_MS, -3);
    expect(rig.emulator.posts).toEqual([]);
  });

  it("reports a server error, and does not send again by itself", async () => {
    const rig = await start();
    rig.emulator.failNextSend("server_error");
    expect(["unknown", "unavailable"]).toContain((await rig.failureOf(rig.send(outgoing("hello")))).fault);
    await settle();
    expect(rig.emulator.posts).toEqual([]);
  });

  it("does not take a code that it does not know as final", async () => {
    const rig = await start();
    const page = outgoing("db1 is down", { kind: "alert" });
    // Twice, for a channel that has a second way to send.
    for (const _way of [1, 2]) rig.emulator.failNextSend("new_code");
    const failure = await rig.failureOf(rig.send(page));
    expect([failure.fault, rig.emulator.posts]).toEqual(["unrecognised", []]);
    await rig.send(page).catch(() => rig.send(page));
    expect(rig.emulator.posts).toHaveLength(1);
  });

  it("calls the outcome unknown when the answer is lost", async () => {
    const rig = await start();
    rig.emulator.failNextSend("lost_answer");
    expect(await rig.failureOf(rig.send(outgoing("hello")))).toMatchObject({ fault: "unknown" });
    expect(rig.emulator.posts).toHaveLength(1);
  });

  if (declared.capabilities.idempotent) {
    it("posts once when a message is sent again after a lost answer and a restart", async () => {
      const rig = await start();
      const message = outgoing("hello");
      rig.emulator.failNextSend("lost_answer");
      await rig.failureOf(rig.send(message));
      await rig.reopen();
      await rig.connect();
      const { ref } = await rig.send(message);
      expect(rig.emulator.posts).toHaveLength(1);
      if (has("receipts")) expect(ref).toBe(rig.emulator.posts[0]?.ref);

      await rig.send(outgoing("hello"));
      expect(rig.emulator.posts).toHaveLength(2);
    });
  }

  if (declared.findSent) {
    const places = declared.capabilities.threads ? ["chat", "thread"] : ["chat"];
    it.each(places)("finds a message in a %s after a lost answer, and no other", async (place) => {
      const rig = await start();
      const thread = place === "thread" ? (await rig.send(outgoing("an alert"))).ref : undefined;
      const message = outgoing("hello");
      rig.emulator.failNextSend("lost_answer");
      await rig.failureOf(rig.send(message, rig.group, thread));
      const ref = need(rig.emulator.posts.at(-1)?.ref, "a ref");

      await rig.reopen();
      const find = (id: string) => rig.channel.findSent?.(rig.to(rig.group, thread), id, rig.signal);
      expect(await find(message.id)).toEqual({ ref });
      expect(await find(outgoing("hello").id)).toBeUndefined();
    });
  }

  it("gives up a stalled send when told to", async () => {
    const rig = await start();
    rig.emulator.failNextSend("stall");
    const { fault } = await rig.failureOf(rig.channel.send(rig.to(), outgoing("hello"), AbortSignal.timeout(200)));
    expect(["unknown", "unavailable"]).toContain(fault);
  });

  it("knows that nothing was sent when the platform is down", async () => {
    const rig = await start({ connect: false });
    await rig.emulator.server.stop();
    expect(await rig.failureOf(rig.send(outgoing("hello")))).toMatchObject({ fault: "unavailable" });
  });

  it("takes a chat that is gone as final", async () => {
    const rig = await start();
    need(rig.emulator.removeChat, "removeChat")(rig.group);
    expect(await rig.failureOf(rig.send(outgoing("hello")))).toMatchObject({ fault: "rejected" });
  });

  const badCredentials = { fault: "credentials", message: expect.stringMatching(/token|secret|key|credential/i) };

  if (has("credentialsOnSend")) {
    it("names revoked credentials each time that it sends", async () => {
      const rig = await start();
      await rig.send(outgoing("before"));
      rig.emulator.revoke();
      expect(await rig.failureOf(rig.send(outgoing("after")))).toMatchObject(badCredentials);
      expect(await rig.failureOf(rig.send(outgoing("again")))).toMatchObject(badCredentials);
    });
  }

  if (inbound === "socket" || inbound === "polling") {
    it("names revoked credentials when it reconnects", async () => {
      const rig = await start();
      rig.emulator.revoke();
      rig.emulator.server.dropConnections();
      await eventually(() => expect(rig.failures.at(-1)).toMatchObject(badCredentials));
    });
  }

  if (declared.check) {
    it("checks its credentials without posting", async () => {
      const rig = await start({ connect: false });
      expect(await rig.channel.check?.(rig.signal)).toMatch(/\S/);
      rig.emulator.revoke();
      expect(await rig.failureOf(rig.channel.check?.(rig.signal))).toMatchObject(badCredentials);
      expect(rig.emulator.posts).toEqual([]);
    });
  }

  if (has("expiringTokens")) {
    it("renews an expired token, and posts once", async () => {
      const rig = await start();
      await rig.send(outgoing("before"));
      need(rig.emulator.expireTokens, "expireTokens")();
      await rig.send(outgoing("after"));
      expect(rig.emulator.posts).toHaveLength(2);
      expect(rig.host.secrets).not.toEqual([]);
    });
  }
}
