import { SECOND_MS } from "../../../../../core/util/clock.ts";
import { counted } from "../../../../analysis/amounts.ts";
import { serviceOf } from "../../../../labels/subject.ts";
import { type Certificate, describeExpiry, expirySign, WARNING_DAYS } from "../../../toolkit/expiry.ts";
import { describeSign, shortList, unlistedIn } from "../../../toolkit/listing.ts";
import { levelsOf } from "../survey/present.ts";
import { firstLabel } from "../toolkit/labels.ts";
import { metricsTool, scopeArguments } from "../toolkit/tool.ts";

const PROBED = "probe_ssl_earliest_cert_expiry";

/** Each gives a time of expiry in Unix seconds. */
const EXPIRIES = [
  // Once a certificate has expired the handshake fails, and the blackbox exporter stops reporting its date.
  `${PROBED} or (last_over_time(${PROBED}[1d]) and probe_success == 0)`,
  "certmanager_certificate_expiration_timestamp_seconds",
  "x509_cert_not_after",
  "ssl_cert_not_after",
];

export const checkCertificates = metricsTool({
  name: "check_certificates",
  description: "Finds certificates that have expired or soon will, from exporters' metrics.",
  arguments: scopeArguments,
  async run({ service }, reader) {
    const samples = await Promise.all(EXPIRIES.map((expiry) => reader.instant(`(${expiry}) > 0`)));
    const certificates = samples
      .flat()
      .sort((a, b) => a.value - b.value)
      .map(
        ({ labels, value }): Certificate => ({
          service: serviceOf(labels),
          instance: firstLabel(labels, ["name", "secret_name", "filepath", "instance"]) ?? serviceOf(labels),
          expiresAt: new Date(value * SECOND_MS),
        }),
      );
    const [soonest] = certificates;
    if (!soonest) return reader.empty(`certificate expiry metrics${service ? ` of ${service}` : ""}`);

    const now = new Date(reader.now * SECOND_MS);
    const keyOf = ({ service, instance }: Certificate) => `certificate ${service} ${instance}`;
    const signs = certificates.flatMap((certificate) => {
      const sign = expirySign(certificate, now);
      return sign ? { ...sign, measured: { series: [keyOf(certificate)], level: sign.strength } } : [];
    });
    const { listed, partial } = shortList(signs);
    const total = counted(certificates.length, "certificate");
    const lines =
      signs.length > 0
        ? [`Expired or within ${WARNING_DAYS} days of it: ${signs.length} of ${total}.`, ...listed.map(describeSign)]
        : [`None of ${total} expires within ${WARNING_DAYS} days. Soonest: ${describeExpiry(soonest, now).en}.`];
    const services = [...new Set(certificates.map(({ service }) => service))];
    const levels = levelsOf(certificates.map((one) => [keyOf(one), expirySign(one, now)?.strength ?? 0]));
    const dates = certificates.map((one) => ({ ...one, expiresAt: one.expiresAt.toISOString() }));
    return reader.ok(lines, {
      gaps: [partial],
      reading: {
        ...{ examined: { kinds: ["certificate"], services }, signs: listed, unlisted: unlistedIn(signs, listed) },
        ...{ certificates: dates, levels },
      },
    });
  },
});
