import { expect, it } from "vitest";
import { directChat } from "../../../core/chat/address.ts";
import { DAY_MS, later } from "../../../core/util/clock.ts";
import type { CallbackFlaw } from "../emulator.ts";
import { type CallbackRequest, postCallback } from "../support/callbacks.ts";
import { eventually, need, type Rig, settle } from "./rig.ts";
import type { Suite } from "./suite.ts";

const RETRY_MS = 250;

export function storingCases({ start, has }: Suite): void {
  if (has("acknowledgements")) {
    it("acknowledges a message only once it is stored", async () => {
      const rig = await start();
      let finishStoring = () => {};
      const storing = new Promise<void>((resolve) => {
        finishStoring = resolve;
      });
      rig.host.beforeStoring = () => storing;
      const acknowledged = need((await rig.say("keep this")).acknowledged, "acknowledged");
      await eventually(() => expect(rig.host.offered).not.toEqual([]));
      await settle();
      const early = acknowledged();
      finishStoring();
      expect(early).toBe(false);
      await eventually(() => expect(acknowledged()).toBe(true));
    });
  }

  it("neither acknowledges nor skips a message that could not be stored", async () => {
    const rig = await start();
    await rig.hear("before");
    rig.host.beforeStoring = () => Promise.reject(new Error("The database is down"));
    const delivery = await rig.say("keep this");
    await eventually(() => expect(rig.host.offered.map(({ text }) => text)).toContain("keep this"));
    await settle();
    if (has("acknowledgements")) expect(need(delivery.acknowledged, "acknowledged")()).toBe(false);

    rig.host.beforeStoring = () => {};
    if (has("redelivery") || has("catchUp")) {
      await eventually(async () => {
        if (has("redelivery")) await need(delivery.redeliver, "redeliver")();
        expect(rig.stored("keep this")).not.toEqual([]);
      }, RETRY_MS);
    }
    await hearsAgain(rig);
  });

  if (has("redelivery")) {
    it("gives a redelivered message the id that it had, even after a restart", async () => {
      const rig = await start();
      const delivery = await rig.say("once");
      const { id } = await rig.heard("once");
      await rig.reopen();
      await rig.connect();
      await need(delivery.redeliver, "redeliver")();
      await eventually(() => expect(rig.stored("once").length).toBeGreaterThan(1));
      expect(new Set(rig.stored("once").map((message) => message.id))).toEqual(new Set([id]));
    });
  }
}

export function connectionCases({ start, has }: Suite): void {
  it("lets go of its connection when told to stop", async () => {
    const rig = await start();
    await rig.disconnect();
    expect(rig.failures).toEqual([]);
    await eventually(() => expect(rig.emulator.server.sockets.size).toBe(0));
    await rig.say("anyone?");
    await settle();
    expect(rig.host.offered).toEqual([]);
  });

  it("hears again after the connection drops", async () => {
    const rig = await start();
    await rig.hear("before");
    rig.emulator.server.dropConnections();
    await hearsAgain(rig);
  });

  if (has("silenceDetection")) {
    it("replaces a connection that has gone silent", async () => {
      const rig = await start({ settings: (emulator) => need(emulator.impatientSettings, "impatientSettings") });
      await hearsAgain(rig);
      await settle();
      rig.emulator.server.silenceConnections();
      await hearsAgain(rig);
    });
  }

  if (has("catchUp")) {
    it("catches up on what was said while it was down", async () => {
      const rig = await start();
      const direct = { chat: directChat(rig.alice) };
      await rig.hear("before");
      await rig.hear("before, in private", direct);
      await rig.reopen();
      await rig.say("first");
      await rig.say("second", direct);
      await rig.say("third");

      await rig.connect();
      expect(await rig.heard("first")).toMatchObject({ chat: rig.group, addressed: true });
      expect(await rig.heard("second")).toMatchObject({ ...direct, addressed: true });
      await rig.heard("third");
      const texts = rig.host.received.map(({ text }) => text);
      expect(texts.indexOf("first")).toBeLessThan(texts.indexOf("third"));
      expect(new Set(rig.stored("before").map(({ id }) => id)).size).toBe(1);
    });
  }

  it("carries on after malformed frames", async () => {
    const rig = await start();
    need(rig.emulator.sendMalformed, "sendMalformed")();
    for (const socket of rig.emulator.server.sockets) {
      for (const frame of ["{not json", "null", "{}", Buffer.from([0xff, 0, 0xfe])]) socket.send(frame);
    }
    await hearsAgain(rig);
    expect(rig.host.offered.filter(({ text }) => !text.startsWith("still there"))).toEqual([]);
  });
}

export function callbackCases({ start, has }: Suite): void {
  const build = (rig: Rig, flaw?: CallbackFlaw, text = "/approve 1") =>
    need(rig.emulator.buildCallback, "buildCallback")(rig.said(text), flaw);

  function refuses(what: string, statuses: number[], forge: (rig: Rig) => CallbackRequest) {
    it(`refuses a callback ${what}`, async () => {
      const rig = await start();
      expect(statuses).toContain((await postCallback(rig.callbackUrl, forge(rig))).status);
      expect(rig.host.offered).toEqual([]);

      expect(await postCallback(rig.callbackUrl, build(rig))).toMatchObject({ ok: true });
      expect(rig.stored("/approve 1")).toHaveLength(1);
    });
  }

  const denied = [401, 403];
  refuses("made with another secret", denied, (rig) => build(rig, { secret: "another-secret" }));
  refuses("with no credentials", denied, (rig) => ({ ...build(rig), headers: {} }));
  // A platform that encrypts its bodies must answer every failure alike.
  refuses("that is not JSON", [400, ...denied], (rig) => build(rig, { body: '{"cut off' }));
  refuses("that is JSON of the wrong shape", [400, ...denied], (rig) => build(rig, { body: "null" }));
  if (has("signedBodies")) {
    refuses("whose body was swapped", denied, (rig) => ({ ...build(rig), headers: build(rig, {}, "hi").headers }));
  }
  if (has("signedTimestamps")) {
    refuses("signed long ago", denied, (rig) => build(rig, { signedAt: later(rig.host.clock.now(), -2 * DAY_MS) }));
    refuses("signed in the future", denied, (rig) => build(rig, { signedAt: later(rig.host.clock.now(), 2 * DAY_MS) }));
  }
}

/** Keeps asking, since a platform may lose what is said while the channel reconnects. */
async function hearsAgain(rig: Rig): Promise<void> {
  const text = `still there? ${rig.host.offered.length}`;
  await eventually(async () => {
    if (rig.stored(text).length > 0) return;
    await rig.say(text);
    throw new Error("The channel hears nothing");
  }, RETRY_MS);
}
