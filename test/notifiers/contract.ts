import { describe, expect, it, onTestFinished } from "vitest";
import { notifierSchema, traitsOf } from "../../channels/notifiers/registry.ts";
import type { Way } from "../../core/chat/ways.ts";
import { type Reply, startServer } from "../channels/support/server.ts";
import { freePort } from "../support/daemon.ts";
import { failureOf, LINK, page, signal, startRig } from "./rig.ts";

/** A service, real or emulated, and one person whom it can reach. */
export interface FarEnd {
  settings: object;
  address: string;
  /** What has reached that person: all of its words, any link to acknowledge, and whether it would break through. */
  received(): Promise<{ words: string; link?: string; urgent?: boolean }[]>;
  /** Laid over the settings. */
  wrongCredentials: object;
  /** Well formed, but refused by the service. */
  refusedAddress: string;
  spendQuota?(): void;
  /** Settings that point at this loopback port instead. */
  at(port: number): object;
}

const HOSTILE = '磁盘 <b>&"满"</b>\r\nBcc: x';

/** What every notifier promises. */
export function describeNotifier(name: string, way: Way, start: () => Promise<FarEnd>, { quota = true } = {}) {
  const isPhone = way === "sms" || way === "call";

  async function setUp(overrides: (far: FarEnd) => object = () => ({})) {
    const far = await start();
    const rig = await startRig({ ...far.settings, ...overrides(far) });
    return { far, ...rig, to: { way, address: far.address } };
  }

  describe(`${name}, as every notifier`, () => {
    it("knows its ways and its addresses before it is opened", async () => {
      const { settings, address } = await start();
      const { ways, problemWithAddress } = traitsOf(notifierSchema.parse(settings));
      expect([ways.includes(way), problemWithAddress(address)]).toEqual([true, undefined]);
      for (const wrong of [
        "",
        `${address}\n`,
        `${address},${address}`,
        `${address} `,
        "https://example.com/a",
        "a".repeat(999),
      ]) {
        expect(problemWithAddress(wrong)).toMatch(/^Write /);
      }
    });

    it("reaches the person once, and can tell what became of it if it says so", async () => {
      const { far, send, to } = await setUp();
      const sent = await send(page(to));
      expect(await far.received()).toMatchObject([{ words: expect.stringContaining("#12 Checkout is down") }]);
      if (isPhone) expect(sent.awaitsOutcome).toBe(true);
      if (sent.awaitsOutcome) expect([sent.ref, await sent.poll()]).toEqual([expect.any(String), undefined]);
    });

    if (!isPhone) {
      it("breaks through for a critical page only, and carries the link whole", async () => {
        const { far, send, to } = await setUp();
        await send(page(to));
        await send(page(to, { severity: "warning", acknowledge: undefined, text: "" }));
        const received = (await far.received()).map(({ urgent, link }) => [urgent, link]);
        expect(received).toEqual([
          [true, LINK],
          [false, undefined],
        ]);
      });
    }

    it("keeps an alert's words as words, in any script", async () => {
      const { far, send, to } = await setUp();
      await send(page(to, { title: HOSTILE, language: "zh" }));
      expect(await far.received()).toMatchObject([{ words: expect.stringContaining('磁盘 <b>&"满"</b> Bcc: x') }]);
    });

    it.each(["&", "满", "🔥", '"'])("cuts a very long page of %s to what the service takes", async (character) => {
      const { far, send, to } = await setUp();
      await send(page(to, { title: `#12 ${character.repeat(5000)}`, text: character.repeat(20_000) }));
      expect(await far.received()).toMatchObject([{ words: expect.stringContaining(`#12 ${character}`) }]);
    });

    it("checks its account without sending", async () => {
      const { far, notifier } = await setUp();
      expect([await notifier.check?.(signal), await far.received()]).toEqual([expect.stringMatching(/\w/), []]);
    });

    it("says that the credentials are wrong, and does not show them", async () => {
      const { far, send, to, notifier } = await setUp(({ wrongCredentials }) => wrongCredentials);
      const { fault, message } = await failureOf(send(page(to)));
      expect([fault, await far.received()]).toEqual(["credentials", []]);
      for (const secret of Object.values(far.wrongCredentials)) expect(message).not.toContain(secret);
      expect((await failureOf(notifier.check?.(signal))).fault).toBe("credentials");
    });

    it("gives up on an address that the service refuses, and does not show it", async () => {
      const { far, send } = await setUp();
      const { fault, message } = await failureOf(send(page({ way, address: far.refusedAddress })));
      expect([fault, message.includes(far.refusedAddress.slice(-8))]).toEqual(["rejected", false]);
    });

    if (quota) {
      it("says that the quota is spent", async () => {
        const { far, send, to } = await setUp();
        far.spendQuota?.();
        expect([(await failureOf(send(page(to)))).fault, await far.received()]).toEqual(["quota", []]);
      });
    }

    it("is sure that nothing went out when nothing listens, or when it was cancelled before", async () => {
      const port = await freePort();
      const closed = await setUp((far) => far.at(port));
      expect((await failureOf(closed.send(page(closed.to)))).fault).toBe("unavailable");
      const { far, notifier, to } = await setUp();
      const { fault } = await failureOf(notifier.send(page(to), AbortSignal.abort()));
      expect([fault, await far.received()]).toEqual(["unavailable", []]);
    });

    if (way === "email") return;
    it.each<[string, Reply]>([
      ["a cut connection", "cut"],
      ["a gateway's timeout", { status: 504 }],
      ["a proxy's login page", { body: "<html>Sign in</html>" }],
    ])("leaves the outcome unknown after %s, and does not try again", async (_name, reply) => {
      const server = await startServer({ http: () => reply });
      onTestFinished(server.stop);
      const { send, to } = await setUp((far) => far.at(Number(new URL(server.url).port)));
      expect([(await failureOf(send(page(to)))).fault, server.visits.length]).toEqual(["unknown", 1]);
    });
  });
}
