import { readFile } from "node:fs/promises";
import { isIPv6 } from "node:net";
import { dirname, resolve } from "node:path";
import type { ConnectionOptions } from "node:tls";
import { z } from "zod";
import { baseUrl } from "../../../core/config/fields.ts";
import { decodeText } from "../../../core/util/decode.ts";
import { describeError } from "../../../core/util/errors.ts";
import { cannot } from "../../clients/rest-api.ts";
import type { ReadContext } from "../../clients/settings.ts";
import { type Credential, credentialFrom, execEntry } from "./exec-plugin.ts";
import type { KubernetesSettings } from "./settings.ts";

export interface Access {
  url: string;
  token?: string;
  tls: Pick<ConnectionOptions, "ca" | "cert" | "key" | "servername" | "rejectUnauthorized">;
  /** Signs in afresh, where a plugin's credential has been refused. */
  renew?(): Promise<Access>;
}

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

/** Read afresh for each call, since tokens and certificates are rotated on disk. */
export async function accessTo(source: KubernetesSettings, redact: ReadContext["redact"]): Promise<Access> {
  const { url, token, ca_file, kubeconfig } = source;
  if (url) return { url, token, tls: { ca: ca_file && (await read(ca_file)) } };
  if (kubeconfig) return fromKubeconfig(kubeconfig, source, redact);
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = "443" } = process.env;
  if (!host) throw cannot("in_cluster is set, but Dutyroom is not running in a pod.", "Use url or kubeconfig.");
  return {
    url: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
    token: await read(`${SERVICE_ACCOUNT}/token`),
    tls: { ca: await read(`${SERVICE_ACCOUNT}/ca.crt`) },
  };
}

const read = (path: string): Promise<string> =>
  readFile(path).then(decodeText, (error: unknown) => {
    throw cannot(`Could not read ${path}: ${describeError(error)}.`, "Check the path and who may read it.");
  });

const maybe = z.string().optional();
const clusterEntry = z.object({
  server: baseUrl,
  "certificate-authority": maybe,
  "certificate-authority-data": maybe,
  "tls-server-name": maybe,
  "insecure-skip-tls-verify": z.boolean().optional(),
  extensions: z.array(z.object({ name: z.string(), extension: z.unknown() })).nullish(),
});
const userEntry = z.object({
  token: maybe,
  tokenFile: maybe,
  "client-certificate": maybe,
  "client-certificate-data": maybe,
  "client-key": maybe,
  "client-key-data": maybe,
  exec: execEntry.nullish(),
  "auth-provider": z.unknown().optional(),
  as: maybe,
});
const kubeconfigFile = z.object({
  "current-context": maybe,
  contexts: z.array(z.object({ name: z.string(), context: z.object({ cluster: z.string(), user: maybe }) })),
  clusters: z.array(z.object({ name: z.string(), cluster: clusterEntry })),
  users: z.array(z.object({ name: z.string(), user: userEntry })).nullish(),
});

async function readKubeconfig(path: string) {
  const { parse } = await import("yaml");
  const text = await read(path);
  try {
    return kubeconfigFile.parse(parse(text, { logLevel: "error" }));
  } catch {
    // The parser's own message quotes the line, which may hold a key.
    throw cannot(`${path} is not a complete kubeconfig file.`, "Check it with kubectl config view.");
  }
}

async function fromKubeconfig(
  path: string,
  source: KubernetesSettings,
  redact: ReadContext["redact"],
): Promise<Access> {
  const config = await readKubeconfig(path);
  const wanted = source.context ?? config["current-context"];
  const context = config.contexts.find(({ name }) => name === wanted)?.context;
  const cluster = config.clusters.find(({ name }) => name === context?.cluster)?.cluster;
  if (!cluster) {
    const known = config.contexts.map(({ name }) => name).join(", ");
    throw cannot(`${path} has no context "${wanted ?? ""}" with a cluster.`, `Set context to one of: ${known}.`);
  }
  const user = config.users?.find(({ name }) => name === context?.user)?.user ?? {};
  const useOwnAccount = "Give it an exec plugin, a service account's token or a client certificate.";
  if (user["auth-provider"])
    throw cannot(`Context "${wanted}" signs in with an auth-provider, which Dutyroom does not do.`, useOwnAccount);
  // Ignoring it would act with the wider rights of the user who impersonates.
  if (user.as) throw cannot(`Context "${wanted}" impersonates a user, which Dutyroom does not do.`, useOwnAccount);

  const beside = (file?: string) => (file ? read(resolve(dirname(path), file)) : undefined);
  const pem = (data?: string, file?: string) => (data ? Buffer.from(data, "base64").toString() : beside(file));
  const access = {
    url: cluster.server,
    token: (await beside(user.tokenFile)) ?? user.token,
    tls: {
      ca: await pem(cluster["certificate-authority-data"], cluster["certificate-authority"]),
      cert: await pem(user["client-certificate-data"], user["client-certificate"]),
      key: await pem(user["client-key-data"], user["client-key"]),
      servername: cluster["tls-server-name"],
      rejectUnauthorized: !cluster["insecure-skip-tls-verify"],
    },
  };
  // As with kubectl, a credential in the file is used ahead of a plugin's.
  if (!user.exec || access.token || access.tls.cert) return access;
  const { extensions, "certificate-authority": _file, ...told } = cluster;
  const plugin = {
    kubeconfig: path,
    exec: user.exec,
    timeoutMs: source.timeout,
    cluster: {
      ...told,
      "certificate-authority-data": access.tls.ca && Buffer.from(access.tls.ca).toString("base64"),
      config: extensions?.find(({ name }) => name === "client.authentication.k8s.io/exec")?.extension,
    },
  };
  async function signIn(refused?: Credential): Promise<Access> {
    const credential = await credentialFrom(plugin, redact, refused);
    const tls = { ...access.tls, cert: credential.clientCertificateData, key: credential.clientKeyData };
    return { url: access.url, token: credential.token, tls, renew: () => signIn(credential) };
  }
  return signIn();
}
