import { describe, expect, it } from "vitest";
import { describeNotifier } from "../contract.ts";
import { failureOf, page, startRig } from "../rig.ts";
import { startMailServer } from "./server.ts";

const ALICE = { way: "email", address: "alice@example.com" } as const;

describeNotifier("Mail", "email", async () => {
  const { settings, mails, state } = await startMailServer();
  return {
    settings,
    address: ALICE.address,
    received: async () =>
      mails.map(({ subject = "", text, headers }) => ({
        words: subject,
        link: text?.match(/https:\S+/)?.[0],
        urgent: headers.some(({ key, value }) => key === "importance" && value === "high"),
      })),
    wrongCredentials: { password: "a-rotated-one" },
    refusedAddress: "alice@elsewhere.test",
    spendQuota: () => Object.assign(state, { refusal: [550, "5.4.5 Daily user sending limit exceeded"] }),
    at: (port) => ({ port }),
  };
});

async function start(server: object = {}, settings: object = {}) {
  const mail = await startMailServer(server);
  return { ...mail, ...(await startRig({ ...mail.settings, ...settings })) };
}

describe("mail to a real server", () => {
  it.each([
    ["STARTTLS", {}, {}, true],
    ["implicit TLS", { secure: true }, { tls: "implicit" }, true],
    ["a relay without TLS", { authOptional: true }, { tls: "none", username: undefined, password: undefined }, false],
  ])("goes over %s", async (_name, server, settings, encrypted) => {
    const { send, mails } = await start(server, settings);
    const summons = page(ALICE);
    await send(summons);
    const from = { name: "Dutyroom", address: "oncall@example.com" };
    expect(mails).toMatchObject([{ encrypted, from, messageId: `<${summons.id}@example.com>` }]);
  });

  it.each([
    ["offers no STARTTLS", { disabledCommands: ["STARTTLS"], allowInsecureAuth: true }, {}],
    ["has an unknown certificate", {}, { ca_file: undefined }],
    ["has one over implicit TLS", { secure: true }, { tls: "implicit", ca_file: undefined }],
    ["speaks no implicit TLS", {}, { tls: "implicit" }],
  ])("gives no password to a server that %s", async (_name, server, settings) => {
    const { send, mails, passwordsSeen } = await start(server, settings);
    expect(await failureOf(send(page(ALICE)))).toMatchObject({
      fault: "unavailable",
      message: expect.stringContaining("TLS"),
    });
    expect([mails, passwordsSeen]).toEqual([[], []]);
  });

  it("lets no title add a header or a recipient, and no text end the mail", async () => {
    const { send, mails } = await start();
    await send(page(ALICE, { title: "Down\r\nBcc: eve@example.com\r\n\r\nHi", text: "a\r\n.\r\nQUIT\r\nb" }));
    expect(mails).toMatchObject([{ recipients: [ALICE.address], text: expect.stringMatching(/a\s+\.\s+QUIT\s+b/) }]);
    expect(mails[0].headers.map(({ key }) => key)).not.toContain("bcc");
  });

  it("is surely not sent when the server puts it off, and perhaps sent when its answer is lost", async () => {
    const { send, mails, state } = await start();
    state.refusal = [451, "4.7.1 Greylisted"];
    expect([(await failureOf(send(page(ALICE)))).fault, mails.length]).toEqual(["unavailable", 0]);
    Object.assign(state, { refusal: undefined, cutBeforeAnswer: true });
    expect([(await failureOf(send(page(ALICE)))).fault, mails.length]).toEqual(["unknown", 1]);
  });

  it("does not take one full mailbox for the account's quota", async () => {
    const { send, state } = await start();
    state.refusal = [552, "5.2.2 Mailbox quota exceeded"];
    expect((await failureOf(send(page(ALICE)))).fault).toBe("rejected");
  });

  it("stops waiting for a silent server when it is cancelled", async () => {
    const cancel = new AbortController();
    const { notifier } = await start({ onConnect: () => cancel.abort() });
    expect((await failureOf(notifier.send(page(ALICE), cancel.signal))).fault).toBe("unavailable");
  });
});
