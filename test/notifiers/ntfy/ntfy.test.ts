import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, expect, it } from "vitest";
import { describeWith } from "../../support/servers.ts";
import { describeNotifier, type FarEnd } from "../contract.ts";
import { failureOf, LINK, page, signal, startRig } from "../rig.ts";
import { startNtfy } from "./server.ts";

describeWith(["ntfy"], "a real ntfy", () => {
  let ntfy: Awaited<ReturnType<typeof startNtfy>>;
  beforeAll(async () => {
    ntfy = await startNtfy();
  });
  afterAll(() => ntfy.stop());

  async function farEnd(): Promise<FarEnd> {
    const address = `duty-${randomUUID()}`;
    return {
      settings: { type: "ntfy", url: ntfy.url, token: ntfy.token },
      address,
      received: async () =>
        (await ntfy.read(address)).map(({ title, actions, priority }) => ({
          words: title,
          link: actions?.[0].url,
          urgent: priority === 5,
        })),
      wrongCredentials: { token: `tk_${"x".repeat(29)}` },
      refusedAddress: "somebody-elses-topic",
      at: (port) => ({ url: `http://127.0.0.1:${port}` }),
    };
  }

  describeNotifier("ntfy", "push", farEnd, { quota: false });

  it("takes a password, and shows a button that posts to the link", async () => {
    const { send, notifier } = await startRig({ type: "ntfy", url: `${ntfy.url}/`, ...ntfy.login });
    await send(page({ way: "push", address: "duty-li" }, { language: "zh" }));
    const button = { action: "http", method: "POST", url: LINK, label: "认领", clear: true };
    expect(await ntfy.read("duty-li")).toMatchObject([{ message: "Errors are at 41%.", actions: [button] }]);
    expect(await notifier.check?.(signal)).toBe("signed in as dutyroom");
  });

  it("fails the check with a wrong password", async () => {
    const { notifier } = await startRig({ type: "ntfy", url: ntfy.url, ...ntfy.login, password: "wrong" });
    expect((await failureOf(notifier.check?.(signal))).fault).toBe("credentials");
  });

  it("says that the day's messages are spent", async () => {
    const { url, token } = await startNtfy("visitor-message-daily-limit: 1");
    const { send } = await startRig({ type: "ntfy", url, token });
    await send(page({ way: "push", address: "duty-li" }));
    expect((await failureOf(send(page({ way: "push", address: "duty-li" })))).fault).toBe("quota");
  });
});
