import { stringify } from "smol-toml";
import { startTwilio } from "../notifiers/twilio/emulator.ts";
import { tidyAfterTest } from "./cleanup.ts";
import { freePort } from "./daemon.ts";

export const NUMBERS = { alice: "+15555550100", bob: "+15555550101" };

/** A Twilio notifier `phone`, on which alice and bob have numbers, and the plan of a server that it can call back. */
export async function startPhones() {
  const [twilio, port] = await Promise.all([startTwilio(), freePort()]);
  tidyAfterTest(twilio.stop);
  const url = `http://127.0.0.1:${port}`;
  twilio.useCallback(`${url}/notifiers/phone`);
  const people = Object.entries(NUMBERS).map(([name, number]) => [
    name,
    { role: "operator", accounts: [`hook:${name}`], contacts: [`phone:${number}`] },
  ]);
  const toml = stringify({ notifiers: { phone: twilio.settings }, people: Object.fromEntries(people) });
  return { twilio, plan: { port, server: `public_url = "${url}"`, toml: `${toml}\n` } };
}
