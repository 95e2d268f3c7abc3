import { describe, expect, it } from "vitest";
import { describeNotifier } from "../contract.ts";
import { failureOf, forThisTest, page, signal, startRig } from "../rig.ts";
import { startPushover } from "./emulator.ts";

describeNotifier("Pushover", "push", async () => {
  const { settings, user, pushes, quota } = await forThisTest(startPushover());
  return {
    settings,
    address: user,
    received: async () =>
      pushes.map(({ title, url, priority }) => ({ words: title, link: url, urgent: priority === "2" })),
    wrongCredentials: { token: "a-rotated-token" },
    refusedAddress: "u".repeat(30),
    spendQuota: () => Object.assign(quota, { remaining: 0 }),
    at: (port) => ({ api_url: `http://127.0.0.1:${port}` }),
  };
});

async function start() {
  const emulator = await forThisTest(startPushover());
  return { ...emulator, ...(await startRig(emulator.settings)), to: { way: "push", address: emulator.user } as const };
}

describe("a critical page through Pushover", () => {
  it("repeats until it is acknowledged in the app, runs out or is cancelled", async () => {
    const { send, pushes, to, notifier } = await start();
    const [first, second, third] = [await send(page(to)), await send(page(to)), await send(page(to))];
    pushes[0].state = "acknowledged";
    pushes[1].state = "expired";
    await notifier.cancel?.(third.ref ?? "", signal);
    expect([await first.poll(), await second.poll()]).toEqual([
      { kind: "acknowledged" },
      { kind: "missed", why: "not acknowledged" },
    ]);
    expect(pushes[2]).toMatchObject({ retry: 60, expire: 600, state: "cancelled" });
  });

  it("sounds once where there is nothing to acknowledge", async () => {
    const { send, pushes, to } = await start();
    const { awaitsOutcome } = await send(page(to, { acknowledge: undefined }));
    expect([pushes[0].priority, awaitsOutcome]).toEqual(["1", false]);
  });

  it("has failed when the person has no device, though Pushover calls that a success", async () => {
    const { send, userWithoutDevice } = await start();
    expect((await failureOf(send(page({ way: "push", address: userWithoutDevice })))).fault).toBe("rejected");
  });
});
