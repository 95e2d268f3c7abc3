import { dirname, resolve } from "node:path";
import { z } from "zod";
import { MARGIN_BYTES, readableEnd } from "../../../core/redact/cut.ts";
import { formatDuration, MINUTE_MS } from "../../../core/util/clock.ts";
import { describeError } from "../../../core/util/errors.ts";
import { runProcess } from "../../../core/util/process.ts";
import { oneLine } from "../../../core/util/text.ts";
import { cannot } from "../../clients/rest-api.ts";
import type { ReadContext } from "../../clients/settings.ts";

const LONGEST_CREDENTIAL_BYTES = 1024 * 1024;
const LONGEST_COMPLAINT_BYTES = 400;
const RENEW_AHEAD_MS = MINUTE_MS;

export const execEntry = z.object({
  apiVersion: z.string().default("client.authentication.k8s.io/v1"),
  command: z.string(),
  args: z.array(z.coerce.string()).nullish(),
  env: z.array(z.object({ name: z.string(), value: z.coerce.string() })).nullish(),
  installHint: z.string().nullish(),
  provideClusterInfo: z.boolean().nullish(),
  interactiveMode: z.string().nullish(),
});

const credentialSchema = z
  .object({
    token: z.string().optional(),
    clientCertificateData: z.string().optional(),
    clientKeyData: z.string().optional(),
    expirationTimestamp: z.string().nullish(),
  })
  .refine((status) => status.token || (status.clientCertificateData && status.clientKeyData));

export type Credential = z.output<typeof credentialSchema>;

export interface Plugin {
  kubeconfig: string;
  exec: z.output<typeof execEntry>;
  /** As the plugin is told of it. */
  cluster: Record<string, unknown>;
  timeoutMs: number;
}

/** A plugin takes a second or more, and a diagnosis makes many calls at once. */
const issued = new Map<string, { credential: Promise<Credential>; renewAtMs: number; given?: Credential }>();

/** Kept until it is about to expire, or is the one that the server has `refused`. */
export function credentialFrom(
  plugin: Plugin,
  redact: ReadContext["redact"],
  refused?: Credential,
): Promise<Credential> {
  const key = JSON.stringify(plugin);
  const known = issued.get(key);
  if (known && known.renewAtMs > Date.now() && !(refused && known.given === refused)) return known.credential;
  const entry = { credential: run(plugin, redact), renewAtMs: Number.POSITIVE_INFINITY };
  issued.set(key, entry);
  entry.credential.then(
    (given) => {
      const expiresAtMs = Date.parse(given.expirationTimestamp ?? "") || Number.POSITIVE_INFINITY;
      Object.assign(entry, { given, renewAtMs: expiresAtMs - RENEW_AHEAD_MS });
    },
    () => issued.delete(key),
  );
  return entry.credential;
}

async function run({ kubeconfig, exec, cluster, timeoutMs }: Plugin, redact: ReadContext["redact"]) {
  const plugin = `The sign-in plugin of ${kubeconfig}, ${exec.command},`;
  const tryIt = "Check that kubectl works with that file as Dutyroom's user, without asking anything.";
  if (exec.interactiveMode === "Always") throw cannot(`${plugin} needs a person at a terminal.`, tryIt);
  const spec = { interactive: false, ...(exec.provideClusterInfo && { cluster }) };
  // Each cloud's plugin reads variables of its own, so it gets what it would get from kubectl.
  const inherited = Object.entries(process.env).filter(([name]) => !name.toUpperCase().startsWith("DUTYROOM_"));
  const signal = AbortSignal.timeout(timeoutMs);
  const { exitCode, stdout, stderr } = await runProcess({
    argv: [
      exec.command.includes("/") ? resolve(dirname(kubeconfig), exec.command) : exec.command,
      ...(exec.args ?? []),
    ],
    env: Object.fromEntries([
      ...inherited,
      ...(exec.env ?? []).map(({ name, value }) => [name, value]),
      ["KUBERNETES_EXEC_INFO", JSON.stringify({ apiVersion: exec.apiVersion, kind: "ExecCredential", spec })],
    ]),
    maxOutputBytes: LONGEST_CREDENTIAL_BYTES,
    maxErrorBytes: MARGIN_BYTES,
    signal,
  }).catch((error: unknown) => {
    if (signal.aborted) throw cannot(`${plugin} gave no answer within ${formatDuration(timeoutMs)}.`, tryIt);
    throw cannot(`${plugin} did not run. ${describeError(error)}`, oneLine(exec.installHint ?? ""));
  });
  if (exitCode !== 0) {
    throw cannot(`${plugin} failed: ${oneLine(readableEnd(stderr, redact, LONGEST_COMPLAINT_BYTES).text)}`, tryIt);
  }
  const { parse } = await import("yaml");
  try {
    return z.object({ status: credentialSchema }).parse(parse(stdout.text, { logLevel: "error" })).status;
  } catch {
    // What it printed may hold a key, so none of it is quoted.
    throw cannot(`${plugin} printed no ExecCredential with a token or a client certificate.`, tryIt);
  }
}
