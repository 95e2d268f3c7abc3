import { DAY_MS } from "../../core/util/clock.ts";
import { admits, type Matcher } from "../labels/matchers.ts";

// How much a window takes in, going by its matchers alone.

/** What senders call a severity. */
const GRADES = /^(severity|priority|level|urgency|alert_?level)$/i;
const PLACES =
  /^((deployment[_.])?env(ironment)?([_.]name)?|stage|(k8s[_.])?cluster([_.]name)?|(cloud[_.])?region|datacenter|dc|prometheus)$/i;
const PRODUCTION = /(?<![a-z]|(?:non|pre)[-_]?)(prod|prd|live|online)|生产|线上/i;
/** No alert has these values, so a matcher that admits them all admits anything. */
const MADE_UP = [
  ["AnyAlertAtAll", "ZyxwQuux"],
  ["anyvalue", "zyxwquux"],
];

const takesAnyValue = (matcher: Matcher) => MADE_UP.some((values) => values.every((value) => admits(matcher, value)));

/** Those that pick some alerts, rather than spare some or ask for what every alert has. */
const picking = (matchers: Matcher[]): Matcher[] =>
  matchers.filter(
    (matcher) =>
      !GRADES.test(matcher.name) && !admits(matcher, "") && !(matcher.name === "alertname" && takesAnyValue(matcher)),
  );

export const singlesNothingOut = (matchers: Matcher[]): boolean => picking(matchers).length === 0;

/** It names one service or one machine. */
export const isPinned = (matchers: Matcher[]): boolean =>
  matchers.some(
    ({ name, operator, value }) => operator === "=" && value && /^(service|app|instance|host|node|pod)$/.test(name),
  );

export interface Span {
  matchers: Matcher[];
  startsAt: Date;
  endsAt: Date;
}

export type Breadth = "anything" | "production" | "environment";

/** Why it is very broad, whatever has fired lately. */
export function breadthOf({ matchers, startsAt, endsAt }: Span): Breadth | undefined {
  const named = picking(matchers).filter((matcher) => !takesAnyValue(matcher));
  if (named.length === 0) return "anything";
  if (!named.every(({ name }) => PLACES.test(name))) return undefined;
  if (named.some((matcher) => PRODUCTION.test(matcher.value) || admits(matcher, "prod"))) return "production";
  return endsAt.getTime() - startsAt.getTime() > DAY_MS ? "environment" : undefined;
}
