import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { z } from "zod";
import { ChannelError } from "../../../core/chat/channel.ts";
import { withDeadline } from "../../../core/util/abort.ts";
import { SECOND_MS } from "../../../core/util/clock.ts";
import type { Meaning } from "../kit/failures.ts";
import { SMTPConnection } from "./nodemailer.bundle.ts";
import type { SmtpSettings } from "./settings.ts";

const TIMEOUT_MS = 30 * SECOND_MS;
const PORTS = { starttls: 587, implicit: 465, none: 25 };

export interface Mail {
  to: string;
  bytes: Buffer;
}

/** One connection, which signs in and sends the mail if there is one. nodemailer's transport could not be cancelled. */
export async function runSession(settings: SmtpSettings, signal: AbortSignal, mail?: Mail): Promise<void> {
  const { host, port, ca_file, username, password, from } = settings;
  const tls = settings.tls ?? (port === PORTS.implicit ? "implicit" : "starttls");
  const connection = new SMTPConnection({
    host,
    port: port ?? PORTS[tls],
    secure: tls === "implicit",
    // Without this, a server that offers no STARTTLS would be sent the password anyway.
    requireTLS: tls === "starttls",
    ignoreTLS: tls === "none",
    tls: { ca: ca_file && (await readAuthority(ca_file)) },
  });
  const broken = new Promise((_, reject) => connection.on("error", reject).on("end", reject));
  // Closing it ends it too, when nobody is waiting any more.
  broken.catch(() => {});
  let handedOver = false;

  async function converse() {
    await promisify(connection.connect).call(connection);
    if (username) await promisify(connection.login).call(connection, { user: username, pass: password });
    handedOver = mail !== undefined;
    if (mail) await promisify(connection.send).call(connection, { from, to: mail.to }, mail.bytes);
    connection.quit();
  }

  try {
    await withDeadline(TIMEOUT_MS, signal, () => Promise.race([broken, converse()]));
  } catch (error) {
    throw failureOf(error, handedOver);
  } finally {
    connection.close();
  }
}

const readAuthority = (path: string) =>
  readFile(path).catch(() => {
    throw new ChannelError("unavailable", `ca_file cannot be read; check ${path}.`);
  });

const smtpError = z
  .object({ code: z.string(), message: z.string(), response: z.string(), responseCode: z.number() })
  .partial()
  .catch({});

/** The server's own words are left out, since they quote addresses. */
function failureOf(error: unknown, handedOver: boolean): ChannelError {
  const { code, message = "", response = "", responseCode } = smtpError.parse(error);
  const failure = (...[fault, words]: Meaning) =>
    new ChannelError(fault, `The mail server ${words}.`, { code: responseCode });

  if (code === "ETLS" || /certificate|\bSSL|\bTLS/i.test(response ? "" : message)) {
    return failure("unavailable", "has no TLS that can be trusted; check `tls` and `port`, or set ca_file");
  }
  if (!responseCode) {
    if (handedOver) return failure("unknown", "gave no answer, and may have taken the mail");
    return failure("unavailable", "cannot be reached; check `host`, `port` and the network");
  }
  const answered = `answered ${responseCode}`;
  if (/\b5\.4\.5\b|sending (limit|quota)|quota exceeded/i.test(response) && !/\b[45]\.2\.2\b/.test(response)) {
    return failure("quota", `${answered}: the account may send no more for now`);
  }
  if (responseCode < 500) return failure("unavailable", `${answered}: it cannot take mail just now`);
  if (code === "EAUTH" || responseCode === 530)
    return failure("credentials", `${answered}; check username and password`);
  return failure("rejected", `${answered}; check the contact, and that \`from\` may send through it`);
}
