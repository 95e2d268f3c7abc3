import { expect, it } from "vitest";
import { describeNotifier, type FarEnd } from "../contract.ts";
import { failureOf, forThisTest, page, startRig } from "../rig.ts";
import { startBark } from "./emulator.ts";

async function farEnd(): Promise<FarEnd> {
  const { settings, deviceKey, pushes } = await forThisTest(startBark());
  return {
    settings,
    address: deviceKey,
    received: async () =>
      pushes.map(({ title, url, level }) => ({ words: title, link: url, urgent: level === "critical" })),
    wrongCredentials: { password: "a-rotated-one" },
    refusedAddress: "aKeyFromAnotherServer1",
    at: (port) => ({ url: `http://127.0.0.1:${port}` }),
  };
}

describeNotifier("Bark", "push", farEnd, { quota: false });

it("rings at full volume through Bark, and gives up on a phone that has lost the app", async () => {
  const { settings, deviceKey, pushes, server } = await forThisTest(startBark());
  const { send } = await startRig(settings);
  const summons = page({ way: "push", address: deviceKey });
  await send(summons);
  expect(pushes).toMatchObject([{ id: summons.id, volume: "10", call: "1" }]);
  server.answerNext(/push/, { status: 500, body: { code: 500, message: "push failed: Unregistered" } });
  expect((await failureOf(send(summons))).fault).toBe("rejected");
});
