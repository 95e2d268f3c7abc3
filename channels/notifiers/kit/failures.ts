import { ChannelError, type ChannelFault } from "../../../core/chat/channel.ts";
import { faultOfStatus } from "../../kit/failures.ts";
import type { HttpAnswer } from "../../kit/http.ts";

/** What one of a service's error codes means, with the remedy. */
export type Meaning = [fault: ChannelFault, words: string];

/** The service's own words are left out, since they quote numbers, addresses and keys. */
export function refusalBy(
  service: string,
  { status, retryAfterMs }: Pick<HttpAnswer, "status" | "retryAfterMs">,
  code: number | string | undefined,
  meaning: Meaning | undefined,
): ChannelError {
  const [fault, words] = meaning ?? meaningOfStatus(status, code);
  return new ChannelError(fault, `${service} answered ${code ?? `HTTP ${status}`}: ${words}.`, { code, retryAfterMs });
}

function meaningOfStatus(status: number, code: number | string | undefined): Meaning {
  const fault = faultOfStatus(status);
  if (fault === "credentials") return [fault, "the credentials are refused; replace them under [notifiers]"];
  if (fault === "rate_limited") return [fault, "requests are coming too fast"];
  if (fault !== "unrecognised") return [fault, "it has a fault of its own"];
  return [fault, code === undefined ? "check its URL under [notifiers]" : "look the code up in its manual"];
}
