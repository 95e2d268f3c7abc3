import type { Sign } from "../../../core/tools/signs.ts";
import { DAY_MS, formatDuration, formatTime } from "../../../core/util/clock.ts";

/** Automatic renewal commonly starts 30 days ahead, so three weeks left means that it has been failing. */
export const WARNING_DAYS = 21;

const STRENGTHS = [
  { withinDays: 0, strength: 1 },
  { withinDays: 3, strength: 0.8 },
  { withinDays: 7, strength: 0.6 },
  { withinDays: WARNING_DAYS, strength: 0.4 },
];

export interface Certificate {
  service: string;
  /** Where it is served, or what it is called. */
  instance: string;
  expiresAt: Date;
}

export function describeExpiry({ instance, expiresAt }: Certificate, now: Date): Sign["says"] {
  const leftMs = expiresAt.getTime() - now.getTime();
  const [span, time] = [formatDuration(Math.abs(leftMs)), formatTime(expiresAt, "UTC")];
  return leftMs > 0
    ? {
        en: `the certificate of ${instance} expires in ${span} (${time})`,
        zh: `${instance} 的证书将在 ${span} 后过期（${time}）`,
      }
    : {
        en: `the certificate of ${instance} expired ${span} ago (${time})`,
        zh: `${instance} 的证书已过期 ${span}（${time}）`,
      };
}

/** Undefined while there is time enough. */
export function expirySign(certificate: Certificate, now: Date): Sign | undefined {
  const { service, instance, expiresAt } = certificate;
  const daysLeft = (expiresAt.getTime() - now.getTime()) / DAY_MS;
  const strength = STRENGTHS.find(({ withinDays }) => daysLeft <= withinDays)?.strength;
  if (!strength) return undefined;
  const since = daysLeft <= 0 ? expiresAt.toISOString() : undefined;
  return { kind: "certificate", service, instance, strength, since, says: describeExpiry(certificate, now) };
}
